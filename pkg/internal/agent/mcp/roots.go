package mcp

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"codemap/pkg/internal/workspace"
)

// rootKey is the argument by which a call names its project, and the key of our question for the client's roots.
const rootKey = "root"

// rootOf returns the project that a call is about. A model may name a worktree of the server's project, or a folder that
// the client has declared as a root, and nothing else. ask is set if the client must first be asked for its roots.
//
//nolint:staticcheck // Roots are deprecated in the newest protocol, and hosts still have no other way to say which folders are open.
func (o Options) rootOf(call *sdk.CallToolRequest, named string) (root string, ask *sdk.CallToolResult, err error) {
	if named == "" {
		return o.Root, nil, o.Refusal
	}
	dir := named
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(o.Root, dir)
	}
	refusal := fmt.Errorf("root %q is neither a worktree of this project nor within one of the client's roots", named)
	if dir, err = workspace.FindRoot(dir); err != nil {
		return "", nil, refusal // the same answer, so that a model cannot probe for folders
	}
	if root, isSame := workspace.SameProjectAt(o.Root, dir); isSame && o.Refusal == nil {
		return root, nil, nil
	}
	listed, isAnswered := call.Params.InputResponses[rootKey].(*sdk.ListRootsResult)
	if !isAnswered {
		if abilities := call.ClientCapabilities(); abilities == nil || abilities.RootsV2 == nil {
			return "", nil, refusal
		}
		return "", &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{rootKey: new(sdk.ListRootsParams)}}, nil
	}
	for _, each := range listed.Roots {
		if root := projectWithin(folderOf(each.URI), dir); root != "" && !workspace.IsHome(root) {
			return root, nil, nil
		}
	}
	return "", nil, refusal
}

// projectWithin returns the project around dir, but no more than limit. It is "" if dir is not within limit.
func projectWithin(limit, dir string) string {
	if limit == "" || !workspace.Holds(limit, dir) {
		return ""
	}
	if root := workspace.RootAround(dir); workspace.Holds(limit, root) {
		return root
	}
	return limit
}

// folderOf returns the folder of a file URI without symbolic links, or "".
func folderOf(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Host != "" && parsed.Host != "localhost" {
		return ""
	}
	path := filepath.FromSlash(parsed.Path)
	if withDrive := strings.TrimPrefix(path, `\`); filepath.VolumeName(withDrive) != "" { // file:///C:/shop
		path = withDrive
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	folder, _ := workspace.FindRoot(path)
	return folder
}
