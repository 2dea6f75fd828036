//go:build !linux

package gcpace

func useHugePages(int64) {}
