package index

import "io/fs"

// isPrivate is always true, since Windows gives each user a temporary folder.
func isPrivate(fs.FileInfo) bool { return true }

// checkWritable leaves the test to the opening of the lock file.
func checkWritable(string) error { return nil }
