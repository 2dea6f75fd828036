package frameworks

import (
	"slices"
	"strings"
)

// LibraryFixture is a row for some fixtures of pytest or of a plugin. A project may define or override what they ask for.
type LibraryFixture struct {
	// Names and Needs are lists of words. A name may be in several rows, since plugins share names.
	Names, Needs string
	// Unasked is set if the plugin may set them up for a test that does not name them, as for a mark.
	Unasked bool
}

// LibraryFixtures are the fixtures whose needs are known.
var LibraryFixtures = []LibraryFixture{
	// pytest
	{Names: "request cache capsys capteesys capsysbinary capfd capfdbinary caplog monkeypatch recwarn subtests pytestconfig doctest_namespace"},
	{Names: "record_property record_xml_attribute record_testsuite_property tmp_path_factory tmpdir_factory linecomp LineMatcher"},
	{Names: "tmp_path", Needs: "tmp_path_factory"},
	{Names: "tmpdir", Needs: "tmp_path"},
	{Names: "pytester", Needs: "tmp_path_factory monkeypatch"},
	{Names: "testdir", Needs: "pytester"},
	// pytest-mock, and others that ask for nothing of a project's
	{Names: "mocker class_mocker module_mocker package_mocker session_mocker", Needs: "pytestconfig"},
	{Names: "benchmark worker_id testrun_uid freezer time_machine requests_mock httpx_mock respx_mock snapshot cov no_cover"},
	// pytest-flask
	{Names: "client client_class config live_server", Needs: "app"},
	// pytest-django
	{Names: "client async_client rf async_rf settings django_user_model django_username_field django_db_blocker django_assert_num_queries django_assert_max_num_queries"},
	{Names: "db transactional_db django_db_reset_sequences django_db_serialized_rollback", Needs: "django_db_setup django_db_blocker"},
	{Names: "admin_user django_user_model", Needs: "db django_user_model django_username_field"},
	{Names: "admin_client", Needs: "db admin_user"},
	{Names: "live_server", Needs: "transactional_db"},
	{Names: "mailoutbox", Needs: "django_mail_patch_dns django_mail_dnsname"},
	{Names: "django_db_setup", Unasked: true, Needs: "django_test_environment django_db_blocker django_db_use_migrations django_db_keepdb django_db_createdb django_db_modify_db_settings"},
	{Names: "django_db_modify_db_settings", Needs: "django_db_modify_db_settings_parallel_suffix"},
	{Names: "django_db_modify_db_settings_parallel_suffix", Needs: "django_db_modify_db_settings_tox_suffix django_db_modify_db_settings_xdist_suffix"},
	{Names: "django_test_environment", Unasked: true},
	// pytest-asyncio, AnyIO, pytest-aiohttp and pytest-tornado
	{Names: "event_loop event_loop_policy anyio_backend", Unasked: true},
	{Names: "aiohttp_client", Needs: "loop aiohttp_client_cls"},
	{Names: "http_server http_client", Needs: "app io_loop http_server"},
	// pytest-recording and pytest-vcr
	{Names: "vcr vcr_cassette", Unasked: true, Needs: "vcr_config vcr_cassette_dir vcr_cassette_name default_cassette_name record_mode"},
	// Celery
	{Names: "celery_app celery_session_app", Needs: "celery_config celery_parameters celery_enable_logging use_celery_app_trap"},
	{Names: "celery_worker", Needs: "celery_app celery_includes celery_worker_pool celery_worker_parameters"},
	{Names: "celery_session_worker", Needs: "celery_session_app celery_includes celery_class_tasks celery_worker_pool celery_worker_parameters"},
	// pytest-base-url, pytest-playwright and pytest-selenium
	{Names: "base_url", Unasked: true},
	{Names: "page", Needs: "context"},
	{Names: "context new_context", Needs: "new_context browser browser_context_args"},
	{Names: "browser", Needs: "launch_browser browser_type browser_type_launch_args connect_options"},
	{Names: "selenium driver", Needs: "driver driver_class driver_kwargs driver_args capabilities chrome_options firefox_options"},
	// pytest-qt, pytest-docker and pytest-httpserver
	{Names: "qtbot qapp", Needs: "qapp qapp_args qapp_cls"},
	{Names: "docker_services", Needs: "docker_compose_command docker_compose_file docker_compose_project_name docker_setup docker_cleanup"},
	{Names: "httpserver make_httpserver", Needs: "make_httpserver httpserver_listen_address httpserver_ssl_context"},
}

// UsualPluginNeeds are the fixtures that many plugins expect a project to define.
var UsualPluginNeeds = []string{"app"}

// Names by which code has pytest load plugins, set up fixtures or collect.
const (
	RequestFixture    = "request"
	FixtureNames      = "fixturenames" // an item's list of the fixtures to set up
	PluginManager     = "pluginmanager"
	RegisterPlugin    = "register"
	ImportPlugin      = "import_plugin"
	IgnoredPaths      = ignorePrefix
	IgnoredGlobs      = ignorePrefix + "_glob"
	TestFlag          = "__test__"
	FileCollectorHook = hookPrefix + "collect_file"
	ItemCollectorHook = hookPrefix + "pycollect_makeitem"
)

// StepFixture stands for the steps of pytest-bdd. They are found as fixtures are, and a scenario may run any of them.
const StepFixture = "<step>"

// BDDPackage is what pytest-bdd is imported as.
const BDDPackage = "pytest_bdd"

// The functions of pytest-bdd.
var (
	StepDecorators    = []string{"given", "when", "then", "step"}
	ScenarioFunctions = []string{"scenario", "scenarios"}
)

// FixtureFunctions are the last names of the functions that make a fixture.
func FixtureFunctions() (names []string) {
	for _, call := range pytest.Calls {
		if call.Effect == DefinesFixture {
			names = append(names, call.Name)
		}
	}
	return names
}

// LibraryFixtureNeeds returns what each of LibraryFixtures asks for, and the names of those that are Unasked.
func LibraryFixtureNeeds() (needs map[string][]string, unasked []string) {
	needs = map[string][]string{}
	for _, row := range LibraryFixtures {
		for name := range strings.FieldsSeq(row.Names) {
			if needs[name] = slices.Concat(needs[name], strings.Fields(row.Needs)); row.Unasked {
				unasked = append(unasked, name)
			}
		}
	}
	return needs, unasked
}
