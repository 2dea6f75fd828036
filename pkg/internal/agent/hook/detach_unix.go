//go:build !windows

package hook

import "syscall"

// detached starts a child in its own session, so that it survives when the host kills the hook's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
