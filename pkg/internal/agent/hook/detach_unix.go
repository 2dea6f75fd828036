//go:build !windows

package hook

import "syscall"

// detached keeps a child from being ended with the hook's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
