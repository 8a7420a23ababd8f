# Installing and packaging. The Makefile includes this.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' backend/client/messages.go)
NFPM := build/tools/nfpm@v2.48.0
MINGW := x86_64-w64-mingw32
PROGRAMS := byleave byleave-serve byleave-app
# Each is a file, and its place under PREFIX/share.
SHARED := frontend/public/icon.svg:icons/hicolor/scalable/apps/byleave.svg build/appicon.png:icons/hicolor/256x256/apps/byleave.png \
	build/completions/byleave.bash:bash-completion/completions/byleave build/completions/byleave.zsh:zsh/site-functions/_byleave \
	build/completions/byleave.fish:fish/vendor_completions.d/byleave.fish build/dist/byleave.desktop:applications/byleave.desktop \
	build/dist/copyright:doc/byleave/copyright CHANGELOG.md:doc/byleave/CHANGELOG.md

.PHONY: install uninstall package package-windows package-macos bundle

# A shell leaves the ~ in PREFIX=~/.local alone, and the desktop entry needs a whole path.
root = $(if $(filter /%,$(firstword $(PREFIX))),$(PREFIX),$(if $(filter ~%,$(firstword $(PREFIX))),$(HOME)$(PREFIX:~%=%),$(CURDIR)/$(PREFIX)))

install: build
	@mkdir -p build/dist
	scripts/notices > build/dist/copyright
	sed 's|@BIN@|$(root)/bin|' build/linux/byleave.desktop > build/dist/byleave.desktop
	install -d '$(DESTDIR)$(root)/bin'
	install -m 755 $(PROGRAMS:%=build/bin/%) '$(DESTDIR)$(root)/bin'
	@for pair in $(SHARED); do to='$(DESTDIR)$(root)'/share/$${pair#*:}; install -d "$${to%/*}" && install -m 644 $${pair%:*} "$$to" || exit; done
	@[ -n '$(DESTDIR)' ] || update-desktop-database '$(root)/share/applications' 2>/dev/null || true

uninstall:
	rm -f $(PROGRAMS:%='$(DESTDIR)$(root)/bin/%')
	@for pair in $(SHARED); do rm -f '$(DESTDIR)$(root)'/share/$${pair#*:}; done

package: $(NFPM)
	rm -rf build/dist/root
	$(MAKE) --no-print-directory install DESTDIR=build/dist/root PREFIX=/usr
	export VERSION=$(VERSION) GOARCH=$$(go env GOARCH) GLIBC=$$(grep -aoh 'GLIBC_2\.[0-9]*' build/bin/* | cut -d_ -f2 | sort -V | tail -1); \
	for format in deb rpm; do $(NFPM) package --config build/linux/nfpm.yaml --packager $$format --target build/dist || exit; done
	rm -rf build/dist/root

build/tools/nfpm@%:
	GOBIN='$(CURDIR)/build/tools' go install github.com/goreleaser/nfpm/v2/cmd/$(@F)
	mv build/tools/nfpm $@

FOR_WINDOWS := GOOS=windows GOARCH=amd64 CC=$(MINGW)-gcc CGO_ENABLED=1

package-windows: frontend
	@scripts/setup windows
	$(MINGW)-windres --include-dir build/windows -O coff -o resources_windows_amd64.syso build/windows/app.rc
	$(FOR_WINDOWS) $(GO_BUILD) -o build/dist/windows/ ./backend/cmd/...
	$(FOR_WINDOWS) $(GO_BUILD) -ldflags '-s -w -H windowsgui' -tags $(APP_TAGS) -o build/dist/windows/byleave-app.exe .
	GOOS=windows scripts/notices > build/dist/windows/copyright.txt
	makensis -V2 -DVERSION=$(VERSION) -DFILES=../dist/windows -DOUTPUT=../dist/byleave-$(VERSION)-setup.exe build/windows/installer.nsi

BUNDLE := build/dist/Byleave.app

# This signs for the Mac that it runs on. Give SIGN_AS a Developer ID to sign for others.
package-macos: bundle
	codesign --force --deep --options runtime --sign '$(or $(SIGN_AS),-)' $(BUNDLE)
	ditto -c -k --keepParent $(BUNDLE) build/dist/byleave-$(VERSION)-macos.zip

bundle: build
	rm -rf $(BUNDLE)
	install -d $(BUNDLE)/Contents/MacOS $(BUNDLE)/Contents/Resources
	install -m 755 $(PROGRAMS:%=build/bin/%) $(BUNDLE)/Contents/MacOS
	install -m 644 build/darwin/icon.icns $(BUNDLE)/Contents/Resources
	scripts/notices > $(BUNDLE)/Contents/Resources/copyright.txt
	sed 's/@VERSION@/$(VERSION)/' build/darwin/Info.plist > $(BUNDLE)/Contents/Info.plist
