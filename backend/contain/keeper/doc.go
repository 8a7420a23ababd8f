// Package keeper is the first process of a sandbox on Linux. It starts the
// session's commands, and carries out for them each system call that opens or
// changes a path or makes a connection.
//
// Mounts alone cannot guard a name that does not exist yet, nor keep a command
// from a socket in a shared folder. So a seccomp filter hands those calls to
// the keeper, which resolves the path once, judges what it found, and acts on
// that very object. It never lets a judged call go ahead in the caller, where
// another thread could have changed its arguments.
package keeper
