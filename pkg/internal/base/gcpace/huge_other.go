//go:build !linux

package gcpace

func useHugePages(int64) []uintptr { return nil }

func faultAhead([]uintptr) {}
