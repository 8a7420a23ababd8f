# make package stages the files with make install, and sets the variables.
name: byleave
version: ${VERSION}
arch: ${GOARCH}
section: utils
maintainer: The Byleave authors
license: MIT
description: |
  Approve what your AI agents change
  Byleave stands between AI agents and everything they can change. Reads run
  at once, writes wait on a card, and destructive actions ask every time.
contents:
  - { src: build/dist/root/usr, dst: /usr, type: tree }
  # Debian's zsh does not look in /usr/share/zsh/site-functions.
  - { src: build/completions/byleave.zsh, dst: /usr/share/zsh/vendor-completions/_byleave, packager: deb }
  - { src: build/linux/apparmor, dst: /usr/share/byleave/apparmor, packager: deb }
overrides:
  deb:
    scripts: { postinstall: build/linux/postinst, postremove: build/linux/postrm }
    depends: ["libc6 (>= ${GLIBC})", libgtk-3-0 | libgtk-3-0t64, libwebkit2gtk-4.1-0, bubblewrap]
    recommends: [gnome-keyring | kwallet6 | keepassxc, xdg-utils]
  rpm:
    # By library, as each distribution has its own name for the package.
    depends: ["glibc >= ${GLIBC}", "libgtk-3.so.0()(64bit)", "libwebkit2gtk-4.1.so.0()(64bit)", bubblewrap]
    recommends: [xdg-utils]
