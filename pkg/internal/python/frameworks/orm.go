package frameworks

import (
	"slices"
	"strings"

	"codemap/pkg/internal/python/pyname"
)

// The names that Django's ORM gives to things.
const (
	ORMPackage = "django"

	ModelClass    = "django.db.models.base.Model"
	ManagerClass  = "django.db.models.manager.Manager"
	QuerySetClass = "django.db.models.query.QuerySet"
	DefaultUser   = "django.contrib.auth.models.User"
	UserSetting   = "AUTH_USER_MODEL"

	ImplicitManager = "objects"
	DefaultManager  = "_default_manager"
	BaseManager     = "_base_manager"
	// QuerySetSource is the method from which a manager gets the queryset for all its other methods.
	QuerySetSource = "get_queryset"
	// RowMaker is the attribute of a queryset that holds the class which makes its rows. ModelRowMaker makes instances of the model.
	RowMaker, ModelRowMaker = "_iterable_class", "ModelIterable"

	ModelsModule, MigrationsFolder = "models", "migrations"
	OwnModel                       = "self" // as the target of a relation

	OptionsClass, OptionsAttribute = "Meta", "_meta"
	AbstractOption, ProxyOption    = "abstract", "proxy"
	AppLabelOption                 = "app_label"
	DefaultManagerOption           = "default_manager_name"
	BaseManagerOption              = "base_manager_name"
	RelatedNameOption              = "default_related_name"

	TargetKeyword, RelatedNameKeyword, QueryNameKeyword = "to", "related_name", "related_query_name"
	ChoicesKeyword, DefaultKeyword                      = "choices", "default"
	// HiddenRelation ends a related name that makes no accessor. The next two stand in one for the model's names.
	HiddenRelation, ClassPlaceholder, AppPlaceholder = "+", "%(class)s", "%(app_label)s"
	AccessorSuffix                                   = "_set"

	AppConfigSuffix, AppNameOption, AppLabelAttribute = "Config", "name", "label"
)

// ORMRole is the part that a class plays in Django's ORM.
type ORMRole uint8

// The roles.
const (
	NoRole ORMRole = iota
	Model
	Manager
	QuerySet
)

// modelBases are the well-known models that projects derive from, by top-level package and last name.
var modelBases = []string{
	"django.Model", "django.AbstractUser", "django.AbstractBaseUser", "django.PermissionsMixin", "django.User", "django.Group",
	"treebeard.MP_Node", "treebeard.NS_Node", "treebeard.AL_Node", "mptt.MPTTModel", "modelcluster.ClusterableModel",
	"polymorphic.PolymorphicModel", "model_utils.TimeStampedModel", "django_extensions.TimeStampedModel",
	"taggit.TagBase", "taggit.ItemBase", "taggit.TaggedItemBase", "taggit.GenericTaggedItemBase", "wagtail.Page", "wagtail.Orderable",
}

// ORMRoleOf returns the role of a library's class, given by its dotted name.
func ORMRoleOf(class string) ORMRole {
	top, _, _ := strings.Cut(class, ".")
	name := pyname.Last(class)
	extendsORM := top == ORMPackage && (strings.Contains(class, ".models") || strings.Contains(class, ".base_user") || strings.Contains(class, ".managers")) ||
		slices.Contains([]string{"treebeard", "mptt", "polymorphic", "model_utils"}, top)
	switch {
	case slices.Contains(modelBases, ShortName(class)):
		return Model
	case extendsORM && strings.HasSuffix(name, "Manager"):
		return Manager
	case extendsORM && strings.HasSuffix(name, "QuerySet") && name != "RawQuerySet", top == "wagtail" && name == "PageQuerySet":
		return QuerySet
	}
	return NoRole
}

// IsNamedLike reports whether the name of a library's class suggests that it is a manager, or a queryset.
func IsNamedLike(class string, role ORMRole) bool {
	return role == Manager && strings.HasSuffix(class, "Manager") || role == QuerySet && strings.HasSuffix(class, "QuerySet")
}

// MayBeLibraryModel reports whether a library's class is where Django looks for models.
func MayBeLibraryModel(class string) bool { return strings.Contains(class, "."+ModelsModule+".") }

// IsUserBase reports whether a library's class is one that a project's user model derives from.
func IsUserBase(class string) bool {
	return ShortName(class) == "django.AbstractUser" || ShortName(class) == "django.AbstractBaseUser"
}

// IsContribLabel reports whether an app label is that of one of Django's own apps.
func IsContribLabel(label string) bool {
	return slices.Contains([]string{"admin", "auth", "contenttypes", "flatpages", "redirects", "sessions", "sites"}, label)
}

// IsMigration reports whether a file, given by its path, is a migration.
func IsMigration(path string) bool {
	parts := strings.Split(path, "/")
	return len(parts) > 1 && parts[len(parts)-2] == MigrationsFolder
}

// FieldKind says what a model's field holds.
type FieldKind uint8

// The kinds of fields.
const (
	NoField     FieldKind = iota
	OtherField            // anything
	TextField             // a str
	NumberField           // an int, a float or a bool
	ObjectField           // an instance of a class of the standard library
	ManyToOne
	OneToOne
	ManyToMany
	GenericRelation // a manager of its target, which gets no accessor in return
)

// IsRelation reports whether a field's first argument is a model.
func (k FieldKind) IsRelation() bool { return k >= ManyToOne }

// RelationClasses are the classes that libraries derive their own relations from.
var RelationClasses = [...]string{
	OneToOne: "django.db.models.fields.related.OneToOneField", ManyToOne: "django.db.models.fields.related.ForeignKey",
	ManyToMany: "django.db.models.fields.related.ManyToManyField",
}

// FieldOf returns what a field of a library's class holds, and for an ObjectField the class of that.
// The answer holds only in the body of a model, since forms and serializers have fields of the same names.
func FieldOf(class string) (kind FieldKind, holds string) {
	name := pyname.Last(class)
	switch ShortName(class) {
	case "django.ForeignKey", "modelcluster.ParentalKey", "mptt.TreeForeignKey":
		return ManyToOne, ""
	case "django.OneToOneField", "mptt.TreeOneToOneField", "annoying.AutoOneToOneField":
		return OneToOne, ""
	case "django.ManyToManyField", "modelcluster.ParentalManyToManyField", "mptt.TreeManyToManyField":
		return ManyToMany, ""
	case "django.GenericRelation":
		return GenericRelation, ""
	case "django.CharField", "django.TextField", "django.SlugField", "django.EmailField", "django.URLField", "django.FilePathField", "django.GenericIPAddressField":
		return TextField, ""
	case "django.BooleanField", "django.FloatField":
		return NumberField, ""
	case "django.DateTimeField":
		return ObjectField, "datetime.datetime"
	case "django.DateField":
		return ObjectField, "datetime.date"
	case "django.TimeField":
		return ObjectField, "datetime.time"
	case "django.DurationField":
		return ObjectField, "datetime.timedelta"
	case "django.DecimalField":
		return ObjectField, "decimal.Decimal"
	case "django.UUIDField":
		return ObjectField, "uuid.UUID"
	case "taggit.TaggableManager", "modelcluster.ClusterTaggableManager":
		return OtherField, ""
	}
	switch {
	case strings.HasPrefix(class, ORMPackage+".") && (strings.HasSuffix(name, "IntegerField") || strings.HasSuffix(name, "AutoField")):
		return NumberField, ""
	case strings.HasSuffix(name, "Field"), strings.HasSuffix(name, "ForeignKey"):
		return OtherField, ""
	}
	return NoField, ""
}

// IsORMField reports whether a library's class is a field that only a model can have.
func IsORMField(class string) bool {
	kind, _ := FieldOf(class)
	return kind.IsRelation() || kind != NoField && (strings.HasPrefix(class, "django.db.") || strings.HasPrefix(class, "django.contrib.gis.db."))
}

// QueryResult is what a method of a queryset, a manager or a model gives.
type QueryResult uint8

// The results.
const (
	UnknownResult QueryResult = iota // there is no such method, for all that is known
	OtherResult                      // nothing that the ORM knows the type of
	SameRows                         // a queryset like the receiver
	PlainRows                        // a queryset of dictionaries, tuples or single values
	OneRow
	RowAndFlag // as get_or_create gives
	RowIterator
	RowsByKey
	CountResult
)

// QueryMethod returns the result of a method that querysets and managers have, and whether it must be awaited.
func QueryMethod(name string) (result QueryResult, isAsync bool) {
	if result = queryResult(name); result != UnknownResult || !strings.HasPrefix(name, "a") {
		return result, false
	}
	result = queryResult(name[1:])
	return result, result != RowIterator
}

func queryResult(name string) QueryResult {
	switch name {
	case "all", "filter", "exclude", "complex_filter", "annotate", "alias", "order_by", "reverse", "distinct", "none", "union", "intersection", "difference",
		"select_related", "prefetch_related", "extra", "defer", "only", "using", "select_for_update", "_clone", "_chain":
		return SameRows
	case "values", "values_list", "dates", "datetimes":
		return PlainRows
	case "get", "create", "first", "last", "earliest", "latest":
		return OneRow
	case "get_or_create", "update_or_create":
		return RowAndFlag
	case "iterator", "raw":
		return RowIterator
	case "in_bulk":
		return RowsByKey
	case "count", "exists", "contains", "update", "bulk_update":
		return CountResult
	case "aggregate", "bulk_create", "delete", "explain":
		return OtherResult
	}
	return UnknownResult
}

// ORMMember is a member of a manager or a queryset that does not query.
type ORMMember uint8

// The members.
const (
	NoMember      ORMMember = iota
	PlainMember             // it holds nothing of the project's
	ModelMember             // the model's class
	QuerySetMaker           // a manager's class of querysets
	ManagerCopy             // a method that gives a manager like the receiver
	FromQuerySet            // Manager.from_queryset(QuerySet) gives a class
	AsManager               // QuerySet.as_manager() gives a manager
	RelationEdit            // a method of a related manager, such as add
)

// ORMMemberNamed returns what a member of a manager or a queryset is.
func ORMMemberNamed(name string) ORMMember {
	switch name {
	case "model":
		return ModelMember
	case "_queryset_class":
		return QuerySetMaker
	case "db_manager":
		return ManagerCopy
	case "from_queryset":
		return FromQuerySet
	case "as_manager":
		return AsManager
	case "add", "remove", "set", "clear", "aadd", "aremove", "aset", "aclear":
		return RelationEdit
	case "db", "_db", "query", "ordered", "name", "through", "_hints":
		return PlainMember
	}
	return NoMember
}

// TreeMethod returns the result of a method that a library's base gives to a model whose rows form a tree.
func TreeMethod(base, name string) QueryResult {
	if top, _, _ := strings.Cut(base, "."); top != "treebeard" && top != "mptt" || pyname.Last(base) == "AL_Node" {
		return UnknownResult
	}
	switch name {
	case "get_children", "get_descendants", "get_ancestors", "get_siblings", "get_root_nodes", "get_tree", "get_family":
		return SameRows
	case "get_parent", "get_root", "get_first_root_node", "get_last_root_node", "get_first_child", "get_last_child",
		"get_first_sibling", "get_last_sibling", "get_next_sibling", "get_prev_sibling", "get_previous_sibling", "add_root", "add_child", "add_sibling":
		return OneRow
	}
	return UnknownResult
}

// TreeNodeKeyword gives a tree's method the row that it adds and returns.
const TreeNodeKeyword = "instance"

// ORMFunction is a function of Django's that gives a model or its rows.
type ORMFunction uint8

// The functions.
const (
	NoFunction ORMFunction = iota
	GetsRow                // of the model, manager or queryset that is its first argument
	GetsRows
	AwaitsRow
	AwaitsRows
	GetsModel // by its label
	GetsUserModel
)

// ORMFunctionNamed returns what a library's function does, given its dotted name.
func ORMFunctionNamed(function string) ORMFunction {
	switch function {
	case "django.shortcuts.get_object_or_404", "rest_framework.generics.get_object_or_404":
		return GetsRow
	case "django.shortcuts.get_list_or_404":
		return GetsRows
	case "django.shortcuts.aget_object_or_404":
		return AwaitsRow
	case "django.shortcuts.aget_list_or_404":
		return AwaitsRows
	case "django.apps.apps." + ModelGetter, "django.apps.registry.apps." + ModelGetter:
		return GetsModel
	case "django.contrib.auth.get_user_model":
		return GetsUserModel
	}
	return NoFunction
}

// ModelGetter is the method of a registry of apps that finds a model by its label, or by that of its app and ModelNameKeyword.
const ModelGetter, ModelNameKeyword = "get_model", "model_name"

// FormInstance is the attribute in which a model form or a serializer holds its row.
const FormInstance = "instance"

// IsBareModel reports whether a base class, given by its dotted name, makes a model and expects no field of it.
func IsBareModel(base string) bool {
	switch ShortName(base) {
	case "django.Model", "sqlalchemy.DeclarativeBase":
		return true
	}
	return false
}
