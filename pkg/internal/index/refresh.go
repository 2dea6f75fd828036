package index

import "encoding/binary"

// The sections that only the next refresh reads.
var (
	// Contributions has a record for each module.
	Contributions = Section[Contribution]{"contributions"}
	// Fingerprints has packed lists of hashes, which show what has changed since. Package scan says what they cover.
	Fingerprints = Section[[]byte]{"fingerprints"}
	// ContentKeys has two records: the packed keys of the groups, and those of the lists of namesakes. Reader.GroupKeys applies the delta to them.
	ContentKeys = Section[[]byte]{"content_keys"}
)

// Contribution lists, for each section that is stored by target, the modules whose record has something from one module.
type Contribution struct {
	ModuleUses    []int `json:"uses,omitempty"`
	IndirectUsers []int `json:"indirect,omitempty"`
	DocLinks      []int `json:"docs,omitempty"`
	FileUses      []int `json:"loads,omitempty"`
}

// Refresh says how an index was last brought up to date.
type Refresh struct {
	// Mode is full or incremental.
	Mode   string `json:"mode"`
	Reason string `json:"reason"`
	// Resolved counts the modules whose uses were worked out again.
	Resolved int `json:"resolved_modules"`
}

// The values of Refresh.Mode.
const (
	Full        = "full"
	Incremental = "incremental"
)

// StateCheck is the size and checksum of the start of a file that only grows.
type StateCheck struct {
	Size     int    `json:"size"`
	Checksum string `json:"checksum"`
}

// PackHashes returns a record of Fingerprints or ContentKeys.
func PackHashes(hashes []uint64) []byte {
	packed := make([]byte, 0, 8*len(hashes))
	for _, hash := range hashes {
		packed = binary.LittleEndian.AppendUint64(packed, hash)
	}
	return packed
}

// UnpackHashes reads what PackHashes wrote.
func UnpackHashes(packed []byte) []uint64 {
	hashes := make([]uint64, len(packed)/8)
	for i := range hashes {
		hashes[i] = binary.LittleEndian.Uint64(packed[8*i:])
	}
	return hashes
}

// GroupKeys returns the key of each group, in ascending order. A key is a hash of the group's name and targets, and does not depend on any id.
func (r *Reader) GroupKeys() []uint64 { return r.keysOf(groupSeries) }

// NamesakeKeys is GroupKeys for the lists of namesakes.
func (r *Reader) NamesakeKeys() []uint64 { return r.keysOf(listSeries) }

func (r *Reader) keysOf(s series) []uint64 {
	inBase := UnpackHashes(decode[[]byte](r.base.record(ContentKeys.Name, int(s-groupSeries))))
	if r.delta == nil {
		return inBase
	}
	n, added := r.delta.numberings[s], r.delta.addedKeys[s]
	if len(inBase)+len(added) != n.limit {
		corrupt("its delta does not fit")
	}
	keys := make([]uint64, 0, n.count)
	for _, run := range n.runs {
		first, end := run.first, run.first+run.length
		keys = append(keys, inBase[min(first, len(inBase)):min(end, len(inBase))]...)
		keys = append(keys, added[max(first-len(inBase), 0):max(end-len(inBase), 0)]...)
	}
	return keys
}
