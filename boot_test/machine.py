"""An emulated 64-bit Arm computer with one core and 512 MB, and no network card. It is worked over virtio-serial."""

import base64
import io
import json
import queue
import socket
import subprocess
import tarfile
import threading

from boot_test.disk import BUILD, HERE

LONGEST_WAIT_S = 900
_QEMU = ["qemu-system-aarch64", "-machine", "virt", "-cpu", "cortex-a53", "-m", "512", "-nodefaults", "-nic", "none"]
# Hardening that is very slow to emulate is off.
_KERNEL_LINE = "console=hvc0 quiet cryptomgr.notests nokaslr norandmaps mitigations=off init_on_alloc=0 audit=0"
_PORTS = ("screen", "shell", "lamp")
_END = "end of command, status "


def make_device_tree(path):
    def dtc(*arguments, **options):
        return subprocess.run(["dtc", "--quiet", *arguments], check=True, stdout=subprocess.PIPE, **options).stdout

    subprocess.run([*_QEMU, "-display", "none", "-machine", f"dumpdtb={path}"], check=True, capture_output=True)
    path.write_bytes(dtc("-O", "dtb", input=dtc("-O", "dts", path) + (HERE / "board.dts").read_bytes()))


class Channel:
    """Lines of text to and from QEMU."""

    def __init__(self, name):
        self.name = name
        self._socket, self.far_end = socket.socketpair()
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, line):
        self._socket.sendall(f"{line}\n".encode())

    def read(self, timeout_s=LONGEST_WAIT_S):
        """The next line. Raises EOFError once the machine is off, and TimeoutError if none comes."""
        try:
            line = self._lines.get(timeout=timeout_s)
        except queue.Empty:
            raise TimeoutError(f"the {self.name} has been silent for {timeout_s} s") from None
        if line is None:
            self._lines.put(None)
            raise EOFError("the machine is off")
        return line

    def _listen(self):
        try:
            with self._socket, self._socket.makefile(encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    self._lines.put(line.rstrip("\r\n"))
        except ConnectionResetError:  # the power was cut while a line was on its way
            pass
        self._lines.put(None)


class Machine:
    """One run of the computer, from power on. `uart` is the terminal at the far end of its serial port."""

    def __init__(self, folder, uart):
        channels = [Channel(name) for name in (*_PORTS, "monitor")]
        self.screen, self._shell, self._lamp, self._monitor = channels
        options = [
            ("-display", "none"),
            ("-kernel", BUILD / "kernel/vmlinuz"),
            ("-initrd", BUILD / "kernel/initramfs"),
            ("-dtb", folder / "board.dtb"),
            ("-append", _KERNEL_LINE),
            ("-drive", f"id=card,if=none,format=raw,file={folder / 'card.img'}"),
            ("-device", "virtio-blk-device,drive=card"),
            ("-chardev", f"serial,id=uart,path={uart}"),
            ("-serial", "chardev:uart"),
            *(("-chardev", f"socket,id={each.name},fd={each.far_end.fileno()}") for each in channels),
            ("-chardev", f"file,id=console,append=on,path={folder / 'console.log'}"),
            ("-device", "virtio-serial-device"),
            ("-device", "virtconsole,chardev=console"),
            *(("-device", f"virtserialport,chardev={name},name={name}") for name in _PORTS),
            ("-mon", "monitor,mode=control"),
            ("-device", "qemu-xhci"),
            ("-device", "i6300esb"),  # a hardware watchdog
        ]
        self._process = subprocess.Popen(
            ["nice", *_QEMU, *(word for option in options for word in option)],
            stdin=subprocess.DEVNULL,
            pass_fds=[each.far_end.fileno() for each in channels],
        )
        for each in channels:
            each.far_end.close()
        self._monitor.send('{"execute": "qmp_capabilities"}')

    def await_boot(self):
        while self._shell.read() != "ready":
            pass

    def start(self, command):
        """Send a shell command whose end is not waited for."""
        self._shell.send(f"({command}) </dev/null >/dev/null 2>&1")

    def run(self, command):
        """Run a shell command as root, and return what it printed. It must succeed."""
        self._shell.send(f"(set -e; {command}\n) </dev/null; printf '\\n{_END}%s\\n' $?")
        lines = []
        while not (line := self._shell.read()).startswith(_END):
            lines.append(line)
        output = "\n".join(lines).strip()
        assert line == f"{_END}0", f"{command[:200]} failed:\n{output}"
        return output

    def write(self, path, content):
        self.run(f"base64 --decode >{path} <<END\n{base64.encodebytes(content).decode()}END")

    def fetch(self, guest_folder, folder):
        archive = base64.b64decode(self.run(f"tar -c -C {guest_folder} . | base64"))
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, [member for member in files if member.isfile()], filter="data")

    def lamp_is_lit(self):
        try:
            self._lamp.send("")
            return self._lamp.read() == "1"
        except (EOFError, OSError):  # the power has been cut
            return False

    def plug_in_stick(self, stick):
        self._ask_qemu(f"drive_add 0 id=stick-image,if=none,format=raw,file={stick}")
        self._ask_qemu("device_add usb-storage,id=stick,drive=stick-image,removable=on")

    def pull_out_stick(self):
        self._ask_qemu("device_del stick")

    def cut_power(self):
        """Stop at once. Whatever the guest had not yet sent to the card is lost."""
        self._process.kill()
        self._process.wait()

    def await_power_off(self):
        assert self._process.wait(LONGEST_WAIT_S) == 0

    def _ask_qemu(self, command):
        self._monitor.send(json.dumps({"execute": "human-monitor-command", "arguments": {"command-line": command}}))
        while not isinstance(said := json.loads(self._monitor.read()).get("return"), str):
            pass
        assert said.strip() in ("", "OK"), said
