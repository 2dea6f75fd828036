package growfile

import "os"

// Map returns the content of a file, or nil. It reads it all, since Windows cannot replace a file that is mapped.
func Map(path string) []byte {
	data, _ := os.ReadFile(path)
	return data[:len(data):len(data)]
}
