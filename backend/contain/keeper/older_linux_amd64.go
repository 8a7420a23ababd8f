package keeper

import "golang.org/x/sys/unix"

const olderOpen = unix.SYS_OPEN

// olderHandlers are for the calls that newer architectures left out.
var olderHandlers = map[uint32]handler{
	unix.SYS_OPEN:    func(c *call) error { return c.open(c.here(0), c.int(1), c.int(2)) },
	unix.SYS_CREAT:   func(c *call) error { return c.open(c.here(0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, c.int(1)) },
	unix.SYS_MKDIR:   func(c *call) error { return c.makeNode(c.here(0), unix.S_IFDIR|c.int(1)&0o7777) },
	unix.SYS_MKNOD:   func(c *call) error { return c.makeNode(c.here(0), c.int(1)) },
	unix.SYS_SYMLINK: func(c *call) error { return c.symlink(c.text(0), c.here(1)) },
	unix.SYS_LINK:    func(c *call) error { return c.link(c.here(0), c.here(1), 0) },
	unix.SYS_UNLINK:  func(c *call) error { return c.unlink(c.here(0), 0) },
	unix.SYS_RMDIR:   func(c *call) error { return c.unlink(c.here(0), unix.AT_REMOVEDIR) },
	unix.SYS_RENAME:  func(c *call) error { return c.rename(c.here(0), c.here(1), 0) },
	unix.SYS_CHMOD:   func(c *call) error { return c.chmod(c.here(0), c.int(1), 0) },
}
