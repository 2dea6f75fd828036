//go:build !linux

package scan

func useHugePages(int) {}
