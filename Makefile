# Every target installs what it needs, into .venv and .tools.

PYTHON ?= python3
BIN := .venv/bin
UV := .tools/uv/bin/uv
PROTOC = $(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=$(1) --pyi_out=$(1) --grpc_python_out=$(1)

.PHONY: protos lock

protos:
	$(call PROTOC,lib) protos/arrs/v1/*.proto
