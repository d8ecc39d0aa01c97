BIN := .venv/bin
SETUP := .python-version pyproject.toml constraints.txt scripts/setup.sh scripts/pip_for_system.sh
# Parallel tests already fill the cores, and a benchmark gives its peer one thread too.
export OPENBLAS_NUM_THREADS := 1
PARALLEL := --numprocesses auto --maxprocesses 4 --dist worksteal
# The link's interruptions start dozens of processes, and `make test` has run them.
DEVICE_TESTS := $(PARALLEL) hw_tests --ignore hw_tests/link/test_interruptions.py

.PHONY: demo app campaign test lint bench soak screenshots test-arm test-old-runtime test-boot

demo: .venv/base.stamp
	$(BIN)/handlens demo

app: .venv/app.stamp
	$(BIN)/handlens-app --demo

campaign: .venv/base.stamp
	$(BIN)/handlens campaign --demo --out build/campaign

test: .venv/dev.stamp
	$(BIN)/pytest $(PARALLEL)

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/peers.stamp
	$(BIN)/python -m benchmarks.targets
	$(BIN)/python benchmarks/identify.py
	$(BIN)/python -m benchmarks.boundaries_speed
	$(BIN)/python -m benchmarks.campaign_speed
	$(BIN)/python benchmarks/formats.py
	$(BIN)/python -m benchmarks.firmware
	MALLOC_ARENA_MAX=1 $(BIN)/python -m benchmarks.link
	$(BIN)/python -m benchmarks.app
	$(BIN)/python -m benchmarks.formats_streaming
	$(BIN)/python -m benchmarks.grades 2000
	$(BIN)/python -m benchmarks.grades_guards

soak: .venv/dev.stamp
	$(BIN)/python -m soak.firmware
	$(BIN)/python -m soak.damage
	$(BIN)/python -m soak.readers

screenshots: .venv/dev.stamp
	$(BIN)/python -m screenshots.handheld build/screenshots
	$(BIN)/python -m screenshots.tablet build/screenshots
	$(BIN)/python -m screenshots.campaign build/screenshots

.venv/peers.stamp: benchmarks/peers.txt | .venv/dev.stamp
	$(BIN)/pip install --quiet --constraint constraints.txt --requirement benchmarks/peers.txt
	touch $@

.venv/device.stamp: $(SETUP)
	scripts/setup.sh device
	touch $@ .venv/base.stamp

.venv/app.stamp: $(SETUP)
	scripts/setup.sh app
	touch $@ .venv/base.stamp

.venv/base.stamp: $(SETUP)
	scripts/setup.sh
	touch $@

.venv/dev.stamp: $(SETUP)
	scripts/setup.sh app,dev,device,train
	touch $@ .venv/app.stamp .venv/base.stamp .venv/device.stamp

# Bytecode is the same on every processor, and compiling it under emulation is slow.
test-arm: build/arm64/ready.stamp
	/usr/bin/python3.11 -m compileall -q core device soak
	build/arm64/bin/python -m pytest $(DEVICE_TESTS) -m "not mdns"
	$(BIN)/python scripts/compare_answers.py build/arm64/bin/python

test-old-runtime: build/old-runtime/ready.stamp
	$(BIN)/python scripts/compare_answers.py build/old-runtime/bin/python
	build/old-runtime/bin/python -m pytest $(DEVICE_TESTS) -k "not soak"

build/arm64/ready.stamp: $(SETUP) scripts/setup_arm.sh scripts/debian_packages.sh | .venv/base.stamp /usr/bin/python3.11
	scripts/setup_arm.sh
	touch $@

build/old-runtime/ready.stamp: $(SETUP) scripts/setup_old_runtime.sh | .venv/base.stamp /usr/bin/python3.11
	scripts/setup_old_runtime.sh
	touch $@

# Needs Debian 12 and root. CI leaves it out, since it takes most of an hour.
test-boot: build/boot/kernel.stamp build/boot/system.stamp | .venv/device.stamp
	$(BIN)/python -m boot_test

build/boot/tools.stamp:
	apt-get update -qq && apt-get install -qq -y --no-install-recommends cpio device-tree-compiler dosfstools dpkg-dev \
	    e2fsprogs gcc-aarch64-linux-gnu kmod linux-kbuild-6.1 mtools qemu-system-arm xz-utils
	mkdir -p $(@D) && touch $@

build/boot/kernel.stamp: boot_test/build_kernel.sh $(wildcard boot_test/modules/*) | build/boot/tools.stamp
	boot_test/build_kernel.sh
	touch $@

build/boot/system.stamp: $(SETUP) boot_test/build_system.sh scripts/debian_packages.sh | build/boot/tools.stamp .venv/device.stamp /usr/bin/python3.11
	boot_test/build_system.sh
	touch $@

# Debian 12's own Python, which is also that of Raspberry Pi OS bookworm.
/usr/bin/python3.11:
	apt-get update -qq && apt-get install -qq -y --no-install-recommends python3.11
