package facts

// Pytest is what a file tells pytest other than by plain tests and fixtures.
type Pytest struct {
	// Ignored and IgnoredGlobs are what collect_ignore and collect_ignore_glob surely hold.
	Ignored, IgnoredGlobs []string
	// HasComputedPlugins is set if it may load plugins that File.Plugins does not name.
	HasComputedPlugins bool
	// GeneratesTests is set if it has other code put tests into it.
	GeneratesTests bool
	// NotTests holds the lines that say "__test__ = False".
	NotTests []int
	// Registers holds the lines that register an object as a plugin.
	Registers []int
	// Made holds the places that make a fixture, other than the usual decorator on a symbol.
	Made []FixtureMention
	// Added holds the places that have a fixture set up without asking for it, as by adding to item.fixturenames.
	Added []FixtureMention
	// Parameters are the names that it gives to parametrize outside a decorator, as for a mark that is kept in a variable.
	Parameters []string
	// ExampleWords are the names in its doctests, sorted and joined by spaces. Few projects need them split.
	ExampleWords string
}

// FixtureMention is a line that makes or adds a fixture.
type FixtureMention struct {
	Line    int
	Name    string // "" if it is named after what holds it, and AnyFixture if it is computed
	Autouse bool
}

func (c *codec) pytest(p *Pytest) {
	list(c, &p.Ignored, c.string)
	list(c, &p.IgnoredGlobs, c.string)
	list(c, &p.Parameters, c.string)
	c.bools(&p.HasComputedPlugins, &p.GeneratesTests)
	for _, lines := range [...]*[]int{&p.NotTests, &p.Registers} {
		list(c, lines, func(line *int) { c.ints(line) })
	}
	for _, mentions := range [...]*[]FixtureMention{&p.Made, &p.Added} {
		list(c, mentions, func(m *FixtureMention) {
			c.ints(&m.Line)
			c.strings(&m.Name)
			c.bools(&m.Autouse)
		})
	}
	c.strings(&p.ExampleWords)
}
