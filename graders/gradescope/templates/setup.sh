#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. The system's own python3 is left as it is.
set -euo pipefail
umask 022
cd /autograder/source

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
  ca-certificates libseccomp2 python3-venv
export SSL_CERT_FILE="${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}"

# uv uses the system's Python if that has the instructor's version, and otherwise fetches that version.
python3 -m venv /opt/workbook/tools
/opt/workbook/tools/bin/pip install --no-cache-dir uv
export UV_PYTHON_INSTALL_DIR=/opt/workbook/python UV_NO_CACHE=1
/opt/workbook/tools/bin/uv venv --clear --python "$(cat python-version)" /opt/workbook/venv
/opt/workbook/tools/bin/uv pip install --python /opt/workbook/venv --compile-bytecode \
  --requirement requirements.txt ./*.whl

/opt/workbook/venv/bin/python -I -m graders.gradescope prepare /autograder
