package infer

// key names something that one job offers and others may read, such as the global total of one module.
// It is a hash of names and paths, so it is the same in every run.
type key uint64

type keyKind uint64

// kindBits are those of a key that hold its kind.
const kindBits = 1<<7 - 1

// The comment on each kind starts with what the key is made from.
const (
	// These are in a module's interface: see interface.go.
	globalKey      keyKind = iota + 1 // module, word: what a global is bound to
	globalNamesKey                    // module
	starImportsKey                    // module: where the names come from that it does not bind
	moduleKey                         // module: what else may give it names, and whether it parses
	contentKey                        // module: its text, and so every position in it
	publicKey                         // word: the star-imported modules that give this name
	publicNamesKey                    // module: the names that a star import takes from it
	declarationKey                    // class, word: what a member is bound to
	memberNamesKey                    // class
	basesKey                          // class: the expressions of its bases
	bodyKey                           // function: the expressions that it returns and yields
	storesKey                         // word: the assignments to attributes of this name
	updatesKey                        // word: the augmented assignments
	fixturesKey                       // word
	symbolsKey                        // word: the symbols of this name

	summaryKey // function: see summary.go

	// These follow from the changes of classes and symbols: see change.go.
	inheritedKey  // class, word: the members of this name in the class and its bases
	overridesKey  // class, word: those in its subclasses and their other bases
	subclassesKey // class
	definersKey   // word: the classes that have a member of this name
	unusualKey    // word: those among them that are protocols, or meet an unknown base
	hasMembersKey // word: whether there are any
	hasSymbolsKey // word: whether any symbol has this name
	nameStartKey  // the first letters of such a name
	nameEndKey    // its last letters

	// These are about the tables of the set-up: see tables.go.
	fileKey         // word: the files and folders of this name
	filesKey        // none: the paths of all modules
	outsideKey      // dotted name: whether it is imported as a module of another distribution
	aliasKey        // a module or its name: what takes its place in sys.modules
	crowdedKey      // word: whether too many assignments have this name
	madeKey         // class: the classes that a metaclass makes
	settingKey      // word: the modules that bind a setting
	settingNamesKey // none
	modelWordKey    // word: the fields and relations that have or make this name
	servedKey       // class: the models that a manager or a queryset is used for
	labelKey        // a model's name in lower case, or an app's label
	appsKey         // none: the configured labels, and the user model
	routeKey        // the last part of a route's name
	routesKey       // none: whether there are routes and endpoints
	templateKey     // a template's name
	templateTagKey  // the name of a tag or filter
	documentedKey   // word: whether a page of documentation declares it
	loaderKey       // word: the functions of this name that import a module whose name they are given
	overridersKey   // none: the modules that override dependencies

	// These hold contributions: see contribution.go.
	hintKey             // function, word
	fieldHintKey        // class, word
	listedKey           // class: whether code asks for its subclasses
	helperKey           // function: whether it passes a parameter on to a reflection
	reflectionKey       // module: what callers add to its reflections
	blindKey            // none: whether some getattr knows neither its receiver nor its name
	spellingKey         // module, stage: what its strings name
	entryKey            // atom: the keys under which it is put into dictionaries
	packedKey           // none: what is put in *args and **kwargs
	givenKey            // word: what is given to a method of an unknown receiver
	fakeRoutesKey       // none
	fakesKey            // annotated type
	noteKey             // module: the models and fields that its strings name
	reachedKey          // module: its calls such as Q(...) that some query gets
	lookedKey           // module: its strings that have been read as lookups
	siteKey             // module: the sites that frameworks give it
	optionKey           // module: its members that a library reads as options
	handedOnKey         // word: the symbols of this name that are used as values
	readKey             // word: the functions of this name that are read
	handedOnModuleKey   // a module's name
	loadedKey           // module: whether a call imports or loads it
	looseKey            // word: what it means in the modules that an unknown receiver may be
	urlModuleKey        // module: whether it is given to include
	actionKey           // word: the methods of viewsets
	taskKey             // a task's name
	taskNamesKey        // none
	hasTasksKey         // none
	adminKey            // class: the rows that it is registered for
	mappedClassKey      // a class's name
	mappedTableKey      // a table's name
	mappedAttributeKey  // word
	computedEndpointKey // none: whether url_for is given a computed name
	namedRoutesKey      // none: the places that write the name of a route
	signalModulesKey    // none: the modules that connect receivers
	commandModulesKey   // none: the modules that make or add commands
	routerModulesKey    // none: the modules that include routers

	keyKinds
)

func (kind keyKind) of(hash uint64) key {
	return key(mix(uint64(kind), hash)*golden)&^kindBits | key(kind)
}

func (kind keyKind) ofBoth(first, second uint64) key { return kind.of(mix(first, second)) }

func (kind keyKind) ofText(text string) key { return kind.of(hashText(text)) }

// only returns the one key of a kind that is made from nothing.
func (kind keyKind) only() key { return kind.of(0) }

func (r *resolver) keyOf(kind keyKind, name word) key { return kind.of(r.wordHashes[name]) }
