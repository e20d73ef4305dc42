PREFIX ?= /usr/local
# With Swift's runtime linked in, the executable runs where there is no toolchain, and starts sooner.
RELEASE := --configuration release --product seedbed $(if $(filter Linux,$(shell uname)),--static-swift-stdlib)
SEEDBED := .build/release/seedbed
INSTALL_PACKAGES := Scripts/install-packages.sh
TOOLS := .build/tools
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo env "PATH=$$PATH:/usr/sbin")
FUZZ_SECONDS ?= 600
SANITIZERS ?= thread address
SWIFT_FILES := Package.swift Benchmarks/Client Examples/Package.swift Examples/Sources Plugins Sources Tests

.PHONY: run test test-release test-postgres test-explorer test-container release packages test-packages install dist openapi format lint bench
.PHONY: test-docker test-buildah test-standards test-faults test-sanitizers fuzz check-apple lint-workflow

run: release
	@$(INSTALL_PACKAGES) curl
	$(SEEDBED) build --only users --output .build/users.store
	$(SEEDBED) serve --store .build/users.store $(ARGS)

test: test-packages
	swift test $(SWIFT_FLAGS)

# The optimiser can break what a debug build does right.
test-release: test-packages release
	@$(INSTALL_PACKAGES) python3-pip
	TEST_DOWNLOADS=1 TEST_EXECUTABLE=$(CURDIR)/$(SEEDBED) swift test --filter 'EndToEndTests|FormatTests' $(SWIFT_FLAGS)

test-explorer: test-packages
	@$(INSTALL_PACKAGES) chromium chromium-driver python3-selenium fonts-inter
	swift build --product seedbed $(SWIFT_FLAGS)
	/usr/bin/python3 Checks/explorer.py .build/debug/seedbed .build/screenshots

test-container:
	@if docker info >/dev/null 2>&1; then $(MAKE) test-docker; else $(MAKE) test-buildah; fi

test-docker:
	@$(INSTALL_PACKAGES) curl
	Scripts/test-docker.sh

test-buildah: $(TOOLS)/installed
	@$(INSTALL_PACKAGES) buildah mmdebstrap iproute2 procps docker-compose
	$(TOOLS)/bin/pip install --quiet --requirement Checks/requirements.txt
	$(AS_ROOT) nice Scripts/build-image.sh
	$(AS_ROOT) unshare --net python3 -B Checks/container.py $(TOOLS)/bin

# The trait changes every target's flags, so it has a build folder of its own.
test-postgres: test-packages
	@$(INSTALL_PACKAGES) libpq-dev postgresql pgbouncer ca-certificates
	Scripts/postgres.sh run swift test --traits Postgres --scratch-path .build/postgres \
		--filter 'EndToEndTests|PostgresTests' $(SWIFT_FLAGS)

test-standards: packages $(TOOLS)/installed $(TOOLS)/bin/promtool
	$(TOOLS)/bin/pip install --quiet --requirement Checks/standards-requirements.txt
	swift build --product seedbed $(SWIFT_FLAGS)
	PATH="$(CURDIR)/$(TOOLS)/bin:$$PATH" python3 -B Checks/standards.py .build/debug/seedbed

check-apple: packages $(TOOLS)/installed
	@$(INSTALL_PACKAGES) libpq-dev
	$(TOOLS)/bin/python -B Checks/apple.py

test-faults: release test-packages
	ulimit -n 16000 && FULL_FAULTS=1 TEST_EXECUTABLE="$(CURDIR)/$(SEEDBED)" swift test --no-parallel --filter FaultTests $(SWIFT_FLAGS)

test-sanitizers: test-packages
	Scripts/sanitize.sh $(SANITIZERS)

# FUZZ=json picks one target.
fuzz: packages
	Scripts/fuzz.sh $(FUZZ_SECONDS) $(FUZZ)

release: packages
	swift build $(RELEASE) $(SWIFT_FLAGS)

packages:
	@$(INSTALL_PACKAGES) libsqlite3-dev libssl-dev zlib1g-dev pkg-config

test-packages: packages
	@$(INSTALL_PACKAGES) curl git nginx-light openssl sqlite3 strace python3-jwt python3-cryptography python3-icu

# Only the copy uses sudo: `sudo make install` would build as root, whose PATH may have no Swift.
install: release
	bin="$(DESTDIR)$(PREFIX)/bin"; sudo=; mkdir -p "$$bin" 2>/dev/null && [ -w "$$bin" ] || sudo=sudo; \
		$$sudo mkdir -p "$$bin" && $$sudo install -s $(SEEDBED) "$$bin/seedbed"

dist: release
	rm -rf dist && mkdir -p dist/seedbed
	install -s $(SEEDBED) dist/seedbed/seedbed
	cp -R README.md LICENSE Seeds/NOTICE openapi.yaml docs Deploy dist/seedbed
	mv dist/seedbed/Deploy/INSTALL dist/seedbed
	tar -C dist -czf dist/seedbed-$$($(SEEDBED) --version | cut -d' ' -f2)-$$(uname -s | tr A-Z a-z)-$$(uname -m).tar.gz seedbed
	rm -r dist/seedbed

openapi: packages
	swift build --product seedbed
	.build/debug/seedbed openapi > openapi.yaml

format:
	swift format --in-place --recursive --parallel $(SWIFT_FILES)

lint: $(TOOLS)/installed
	@$(INSTALL_PACKAGES) shellcheck
	swift format lint --strict --recursive --parallel $(SWIFT_FILES)
	$(TOOLS)/bin/ruff check
	$(TOOLS)/bin/ruff format --check
	$(TOOLS)/bin/mypy --strict --ignore-missing-imports Benchmarks
	$(TOOLS)/bin/mypy --strict --ignore-missing-imports Checks Scripts
	shellcheck .ci/run $$(git ls-files '*.sh')
	$(TOOLS)/bin/openapi-spec-validator openapi.yaml
	@if command -v micromamba >/dev/null; then $(MAKE) lint-workflow; else echo "With no micromamba, the workflow is not checked."; fi

lint-workflow:
	[ -x .build/actionlint/bin/actionlint ] || micromamba create --quiet --yes --prefix "$(CURDIR)/.build/actionlint" --channel conda-forge actionlint
	.build/actionlint/bin/actionlint .github/workflows/build.yml

bench: release $(TOOLS)/installed
	@$(INSTALL_PACKAGES) wrk nginx-light sqlite3 openssl libpq-dev postgresql
	swift build $(RELEASE) --traits Postgres --scratch-path .build/postgres $(SWIFT_FLAGS)
	WITH_CLIENT_BENCH=1 swift build --configuration release --product ClientBench --scratch-path .build/client $(SWIFT_FLAGS)
	$(TOOLS)/bin/pip install --quiet --requirement Benchmarks/requirements.txt
	PATH="$(CURDIR)/$(TOOLS)/bin:$$PATH:/usr/sbin" python3 Benchmarks/bench.py --seedbed $(SEEDBED) \
		--with-postgres .build/postgres/release/seedbed --client .build/client/release/ClientBench $(ARGS)

$(TOOLS)/installed: Scripts/requirements.txt
	@$(INSTALL_PACKAGES) python3-venv
	python3 -m venv $(TOOLS)
	$(TOOLS)/bin/pip install --quiet --requirement $<
	touch $@

# Unpacked, because installing the package would start a Prometheus server.
$(TOOLS)/bin/promtool: | $(TOOLS)/installed
	cd $(TOOLS) && { apt-get download prometheus || { $(AS_ROOT) apt-get update -qq && apt-get download prometheus; }; }
	dpkg-deb --fsys-tarfile $(TOOLS)/prometheus_*.deb | tar -x -C $(TOOLS) --strip-components 2 ./usr/bin/promtool
	rm $(TOOLS)/prometheus_*.deb
