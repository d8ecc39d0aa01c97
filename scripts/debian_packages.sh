# Sourced by the scripts that build an Arm system out of Debian's packages, without installing any.

# download ARCHITECTURE STATE_FOLDER PACKAGE...: into STATE_FOLDER/archives, with their dependencies, as for a system
# that has nothing installed.
download() {
    local architecture=$1 state=$2
    shift 2
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    cat >"$state/apt.conf" <<CONF
APT::Architecture "$architecture";
#clear APT::Architectures;
APT::Architectures { "$architecture"; };
APT::Install-Recommends "false";
APT::Sandbox::User "$(id -un)";
Debug::NoLocking "true";
Dir::Cache "$state";
Dir::State::Lists "$state/lists";
Dir::State::status "/dev/null";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF
    apt-get -qq --config-file "$state/apt.conf" update
    apt-get -qq --config-file "$state/apt.conf" install --download-only "$@"
}

# What pip needs to be told to choose wheels for Debian 12 on 64-bit Arm.
arm_wheels=(--only-binary :all: --platform manylinux2014_aarch64)
for glibc in {17..36}; do arm_wheels+=(--platform "manylinux_2_${glibc}_aarch64"); done
