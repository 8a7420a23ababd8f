//go:build !amd64

package keeper

const olderOpen = 0

var olderHandlers map[uint32]handler
