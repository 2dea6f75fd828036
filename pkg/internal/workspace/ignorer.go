package workspace

import "path"

// Ignorer says which paths git's ignore rules match, whether or not they exist or are tracked.
type Ignorer struct {
	// InCheckout is set if git has a say in the project's files.
	InCheckout bool

	walker  walker
	folders map[string]*folder
}

// Ignorer reads the ignore rules as they would be with an overlay. It leaves out codemap's own.
func (t *Tree) Ignorer(overlay Overlay) *Ignorer {
	g := &Ignorer{walker: walker{Tree: t, overlay: overlay, out: new(Snapshot)}, folders: map[string]*folder{}}
	var top folder
	if found, ok := findCheckout(t.Path); ok {
		top.rules = g.walker.enterCheckout(found, nil)
	}
	g.InCheckout, g.folders["."] = g.walker.checkout != nil, g.withOwnRules(top)
	return g
}

// Ignores reports whether a path, or a folder above it, is ignored.
func (g *Ignorer) Ignores(name string, isDir bool) bool {
	parent := g.folder(path.Dir(name))
	return parent.ignored || parent.rules.ignores(g.walker.prefix+name, isDir, g.walker.out.Git.IgnoreCase)
}

func (g *Ignorer) folder(name string) *folder {
	if g.folders[name] == nil {
		g.folders[name] = g.withOwnRules(folder{path: name + "/", rules: g.folder(path.Dir(name)).rules, ignored: g.Ignores(name, true)})
	}
	return g.folders[name]
}

func (g *Ignorer) withOwnRules(dir folder) *folder {
	content, _ := g.walker.ReadThrough(g.walker.overlay, dir.path+".gitignore", MaxConfigSize, nil)
	dir.rules = dir.rules.with(content, g.walker.prefix+dir.path, g.walker.out.Git.IgnoreCase)
	return &dir
}

// Unignores reports whether a "!" rule matches a path. ripgrep then reads it even if it is hidden.
func (g *Ignorer) Unignores(name string, isDir bool) bool {
	var negations ignoreRules
	for _, rule := range g.folder(path.Dir(name)).rules {
		if rule.negated {
			rule.negated = false
			negations = append(negations, rule)
		}
	}
	return negations.ignores(g.walker.prefix+name, isDir, g.walker.out.Git.IgnoreCase)
}
