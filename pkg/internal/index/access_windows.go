package index

import "io/fs"

// isPrivate is always true, since Windows gives each user a temporary folder.
func isPrivate(fs.FileInfo) bool { return true }

// checkWritable does nothing: opening the lock file is the check.
func checkWritable(string) error { return nil }
