//! What a page leads to in the code graph: views, layouts, filters, components and locale files.

use std::collections::BTreeSet;

use taiti::internals::rails::{
    App, Store, Workspace,
    code::{Code, Node, TaskGraph, Via},
    layout::Layout,
    routes::Verb,
};

use crate::project::Project;

const APPLICATION: &str = "
//- app/controllers/application_controller.rb
class ApplicationController < ActionController::Base; end
//- config/routes.rb
Rails.application.routes.draw { resources :barns }
//- features/steps.rb
Given(/^I open (.+)$/) { |path| visit path }
";

pub struct Site {
    code: Code,
}

pub struct Reached {
    pub files: Vec<String>,
    /// The texts of the page's links.
    pub links: BTreeSet<String>,
}

impl Site {
    /// An application with `files`, written as for [`Project::write`].
    pub fn new(files: &str) -> Self {
        let project = Project::new(&format!("{APPLICATION}{}", files.trim_start()));
        let workspace = Workspace::open(&project.path, Store::default()).unwrap();
        let snapshot = workspace.at(Some("HEAD")).unwrap().snapshot;
        let layout = Layout::of(&workspace, &snapshot).unwrap();
        let code = Code::new(App::load(&workspace, &snapshot, &layout).unwrap());
        Self { code }
    }

    /// What a request for `path` leads to, without following its links or guessing at methods.
    pub fn visit(&self, path: &str) -> Reached {
        let mut graph = TaskGraph::new(&self.code);
        let step = Node::Step(format!("I open {path}").into());
        let start = graph.start(&"features/a.feature".into(), 1, Via::Step, &step);
        let paths = graph.walk(&[(start, 0)], 100, |_, edge| {
            (![Via::Link, Via::Path, Via::Guess].contains(&edge.weight().kind)).then_some(1)
        });
        let files = graph
            .files(&paths)
            .map(|(file, ..)| self.code.app.files[file].path.to_string());
        let links = graph
            .graph
            .edge_weights()
            .filter(|edge| edge.kind == Via::Link);
        Reached {
            files: files.collect(),
            links: links.map(|edge| edge.label.to_string()).collect(),
        }
    }
}

/// Checks which of `files` that have `part` in their path are reached. Each is named from after `part`.
#[track_caller]
fn check(files: &str, path: &str, part: &str, expected: &[&str]) {
    let followed = Site::new(files).visit(path);
    let reached = followed
        .files
        .iter()
        .filter_map(|file| Some(file.split_once(part)?.1));
    assert_eq!(
        reached.collect::<BTreeSet<_>>(),
        expected.iter().copied().collect()
    );
}

fn barns(body: &str) -> String {
    format!(
        "//- app/controllers/barns_controller.rb\nclass BarnsController < ApplicationController\n{body}\nend\n"
    )
}

#[test]
fn a_subclass_of_devise_has_its_views_and_the_applications_layout() {
    let files = r#"
//- config/routes.rb
Rails.application.routes.draw { devise_for :users, controllers: { sessions: "logins" } }
//- app/controllers/logins_controller.rb
class LoginsController < Devise::SessionsController; end
//- app/views/devise/sessions/new.html.erb
//- app/views/devise/passwords/new.html.erb
//- app/views/users/unlocks/new.html.erb
//- app/views/layouts/application.html.erb"#;
    let layout = "layouts/application.html.erb";
    check(
        files,
        "/users/unlock/new",
        "views/",
        &["users/unlocks/new.html.erb", layout],
    );
    check(
        files,
        "/users/sign_in",
        "views/",
        &["devise/sessions/new.html.erb", layout],
    );
    check(
        files,
        "/users/password/new",
        "views/",
        &["devise/passwords/new.html.erb", layout],
    );
}

#[test]
fn filters_run_as_blocks_and_can_be_skipped() {
    let files = barns(
        "before_action { One.x }\nbefore_action -> { Two.x }, only: :index\nafter_action(except: :index) { Three.x }\nskip_before_action :four, only: :index",
    ) + "//- app/controllers/application_controller.rb
class ApplicationController\n  before_action :four\n  def four = Four.x\nend
//- app/models/one.rb\nclass One; end\n//- app/models/two.rb\nclass Two; end
//- app/models/three.rb\nclass Three; end\n//- app/models/four.rb\nclass Four; end";
    check(&files, "/barns", "models/", &["one.rb", "two.rb"]);
    check(
        &files,
        "/barns/1",
        "models/",
        &["four.rb", "one.rb", "three.rb"],
    );
}

#[test]
fn view_paths_are_read_in_every_spelling() {
    let views = "//- app/themes/barns/index.html.erb\n<%= render 'row' %>\n//- app/themes/barns/_row.html.erb\n";
    let expected = ["barns/_row.html.erb", "barns/index.html.erb"];
    for declaration in [
        "append_view_path Rails.root.join('app', 'themes')",
        "prepend_view_path \"#{Rails.root}/app/themes\"",
        "before_action :theme\ndef theme = prepend_view_path(['app/themes/'])",
    ] {
        check(
            &(barns(declaration) + views),
            "/barns",
            "themes/",
            &expected,
        );
    }
    let settings = "//- config/application.rb\nclass Shop < Rails::Application\n  config.paths['app/views'] << 'app/themes'\nend\n";
    check(
        &(barns("") + settings + views),
        "/barns",
        "themes/",
        &expected,
    );
}

#[test]
fn a_helper_renders_the_partials_of_the_controller() {
    let files = barns("")
        + "//- app/views/application/index.html.erb\n<%= fields %>\n//- app/views/barns/_fields.html.erb
//- app/helpers/form_helper.rb\nmodule FormHelper\n  def fields = render('fields')\nend";
    check(&files, "/barns", "views/barns/", &["_fields.html.erb"]);
}

#[test]
fn partials_are_found_by_computed_names_and_in_stored_options() {
    let views = "//- app/views/barns/tabs/_hay.html.erb\n//- app/views/barns/_hay.html.erb\n";
    for code in [
        "render partial: \"#{kind}/tabs/#{tab}\"",
        "@aside = { partial: 'barns/tabs/hay' }",
        "render partial: 'tabs/hay'",
    ] {
        let files = barns(&format!("def index\n{code}\nend")) + views;
        check(&files, "/barns", "views/barns/", &["tabs/_hay.html.erb"]);
    }
}

#[test]
fn turbo_streams_and_broadcasts_render_partials() {
    let rest = "//- app/views/barns/_row.html.erb\n//- app/views/barns/_barn.html.erb\n";
    let model = |body| format!("//- app/models/barn.rb\nclass Barn\n{body}\nend\n");
    for (action, body, expected) in [
        (
            "render turbo_stream: turbo_stream.append('list', partial: 'row')",
            "",
            "row",
        ),
        (
            "render turbo_stream: [turbo_stream.replace(@barn)]",
            "",
            "barn",
        ),
        ("@barn.broadcast_append_later_to :all", "", "barn"),
        ("Barn.all", "broadcasts_to :farm", "barn"),
        (
            "Barn.all",
            "after_commit -> { broadcast_replace partial: 'barns/row' }",
            "row",
        ),
    ] {
        let files = barns(&format!("def index\n{action}\nend")) + &model(body) + rest;
        check(
            &files,
            "/barns",
            "barns/_",
            &[&format!("{expected}.html.erb")],
        );
    }
    let removal = barns("def index = turbo_stream.remove(@barn)") + &model("") + rest;
    check(&removal, "/barns", "barns/_", &[]);
}

#[test]
fn jbuilder_renders_partials_of_its_own_format() {
    let rest = "//- app/models/barn.rb\nclass Barn; end
//- app/views/barns/_barn.html.erb\n//- app/views/barns/_barn.json.jbuilder\n";
    for call in [
        "json.partial! 'barns/barn'",
        "json.partial! @barn",
        "json.array! @all, partial: 'barn', as: :barn",
        "json.barns @all, partial: 'barns/barn', as: :barn",
    ] {
        let files = barns("") + rest + "//- app/views/barns/index.json.jbuilder\n" + call;
        check(&files, "/barns", "barns/_", &["barn.json.jbuilder"]);
    }
}

#[test]
fn view_components_have_templates_methods_slots_and_texts() {
    let files = barns("")
        + "//- app/views/barns/index.html.erb\n<%= render WideCard.with_collection(@all) %>
//- app/components/wide_card.rb\nclass WideCard < Card; end
//- app/components/card.rb\nclass Card < ViewComponent::Base\n  renders_one :badge, Badge\nend
//- app/components/card/card.html.erb\n<%= t('.title') %>
//- app/components/card/card.yml\nen:\n  title: Barn
//- app/components/card/footer.html.erb
//- app/components/badge.rb\nclass Badge < ViewComponent::Base\n  def call = render(Icon.new)\nend
//- app/components/icon.rb\nclass Icon < ViewComponent::Base; end
//- app/components/icon.html.haml";
    let expected = [
        "badge.rb",
        "card.rb",
        "card/card.html.erb",
        "card/card.yml",
        "icon.html.haml",
        "icon.rb",
        "wide_card.rb",
    ];
    check(&files, "/barns", "components/", &expected);
}

#[test]
fn phlex_runs_view_templates_and_kits() {
    let files = barns("def index = render(Views::Index.new)")
        + "//- app/views/index.rb\nclass Views::Index < Phlex::HTML\n  def view_template = div { Card(wide: true) }\nend
//- app/components/card.rb\nclass Components::Card < Phlex::HTML\n  def view_template = p { Barn.count }\nend
//- app/models/barn.rb\nclass Barn; end";
    check(&files, "/barns", "models/", &["barn.rb"]);
}

#[test]
fn stimulus_controllers_are_found_in_each_language() {
    let scripts = "//- app/javascript/controllers/admin/date_picker_controller.js
//- app/javascript/controllers/menu_controller.ts\n//- app/javascript/controllers/other_controller.js\n";
    for (extension, view) in [
        (
            "erb",
            r#"<div data-controller="menu admin--date-picker <%= more %>">"#,
        ),
        (
            "erb",
            "<%= tag.div data: { controller: 'menu admin--date-picker' } %>",
        ),
        (
            "haml",
            "%a{data: {controller: 'menu'}}\n%b(data-controller='admin--date-picker')",
        ),
        ("slim", "a data-controller=\"menu admin--date-picker\""),
    ] {
        let files = format!(
            "{}{scripts}//- app/views/barns/index.html.{extension}\n{view}",
            barns("")
        );
        let expected = ["admin/date_picker_controller.js", "menu_controller.ts"];
        check(&files, "/barns", "javascript/controllers/", &expected);
    }
}

#[test]
fn jobs_and_mailers_are_followed_through_set_and_with() {
    let files = barns("def index = CountJob.set(wait: 1).perform_later")
        + "//- app/jobs/count_job.rb\nclass CountJob\n  def perform = BarnMailer.with(a: 1).counted.deliver_now\nend
//- app/mailers/barn_mailer.rb\nclass BarnMailer < ActionMailer::Base\n  layout 'letter'\n  def counted = view_mail(to: 'a')\nend
//- app/views/barn_mailer/counted.text.erb\n//- app/views/layouts/letter.text.erb
//- config/locales/en.yml\nen:\n  barn_mailer:\n    counted:\n      subject: Counted";
    check(
        &files,
        "/barns",
        "views/",
        &["barn_mailer/counted.text.erb", "layouts/letter.text.erb"],
    );
    check(&files, "/barns", "locales/", &["en.yml"]);
}

#[test]
fn every_root_and_every_redirect_is_followed() {
    let rest = "//- config/routes.rb
Rails.application.routes.draw do
  authenticated(:user) { root 'barns#index', as: :home }
  root 'stables#index'
  resources :sheds
end
//- app/views/stables/index.html.erb\n//- app/views/sheds/index.html.erb";
    for redirect in [
        "redirect_back_or_to sheds_path",
        "redirect_back fallback_location: '/sheds'",
    ] {
        let files = barns(&format!("def index = {redirect}")) + rest;
        check(
            &files,
            "/",
            "views/",
            &["sheds/index.html.erb", "stables/index.html.erb"],
        );
    }
}

#[test]
fn a_callback_of_omniauth_leads_to_its_providers_action() {
    let files = barns("def index = redirect_to(user_github_omniauth_callback_path)")
        + "//- config/routes.rb
Rails.application.routes.draw do
  devise_for :users, controllers: { omniauth_callbacks: 'callbacks' }
  resources :barns
end
//- app/views/callbacks/github.html.erb\n//- app/views/callbacks/index.html.erb";
    check(&files, "/barns", "views/", &["callbacks/github.html.erb"]);
}

#[test]
fn keys_that_rails_derives_lead_to_their_locale_files() {
    let locales = "//- app/models/barn.rb\nclass Barn\n  def check = errors.add(:size, :odd)\nend
//- config/locales/attribute.en.yml\nen: {activerecord: {attributes: {barn: {size: Size}}}}
//- config/locales/model.en.yml\nen: {activerecord: {models: {barn: {one: Barn, other: Barns}}}}
//- config/locales/error.en.yml\nen: {activerecord: {errors: {models: {barn: {odd: is odd}}}}}
//- config/locales/state.en.yml\nen: {states: {open: Open}}
//- config/locales/time.en.yml\nen: {time: {formats: {brief: '%H'}}}\n";
    for (call, expected) in [
        ("Barn.human_attribute_name(:size)", "attribute"),
        ("Barn.model_name.human(count: 2)", "model"),
        ("@barn.check", "error"),
        ("t(\"states.#{state}\")", "state"),
        ("t(:states)", "state"),
        ("l(now, format: :brief)", "time"),
    ] {
        let files = barns(&format!("def index = {call}")) + locales;
        check(
            &files,
            "/barns",
            "locales/",
            &[&format!("{expected}.en.yml")],
        );
    }
}

#[test]
fn the_default_language_is_found_wherever_it_is_set() {
    let rest = barns("def index = t(:barn)")
        + "//- config/locales/en.yml\nen: {barn: Barn}\n//- config/locales/pt.yml\npt: {barn: Celeiro}\n";
    for setting in [
        "initializers/locale.rb\nI18n.default_locale = :pt",
        "initializers/locale.rb\nLANGUAGE = 'pt'\nRails.application.config.i18n.default_locale = LANGUAGE",
        "environments/test.rb\nconfig.i18n.default_locale = ENV.fetch('LOCALE', 'pt').to_sym",
    ] {
        check(
            &format!("{rest}//- config/{setting}"),
            "/barns",
            "locales/",
            &["pt.yml"],
        );
    }
}

#[test]
fn a_label_is_found_through_a_reference_or_a_plural_form() {
    let site = Site::new(&(barns("")
        + "//- app/views/barns/index.html.erb\n<%= t('menu.sheds') %> <%= t('stock', count: 2) %>
//- config/locales/en.yml\nen:\n  words: &words {spare: Spare rooms}\n  copy: *words\n  stock: {one: A bale, other: Many bales}\n  menu:\n    sheds: :copy.spare"));
    for text in ["Spare rooms", "Many bales"] {
        let files = &site.code.occurrences(text).files;
        let paths: Vec<_> = files
            .iter()
            .map(|&file| &*site.code.app.files[file].path)
            .collect();
        assert_eq!(paths, ["app/views/barns/index.html.erb"], "{text}");
    }
}

#[test]
fn routes_use_the_applications_literals_and_common_gems() {
    let site = Site::new(
        r##"
//- lib/farm.rb
module Farm
  PAGES = %i[terms rules].freeze
  def self.prefix = "/farm"
end
//- config/routes.rb
Rails.application.routes.draw do
  scope(Farm.prefix) { Farm::PAGES.each { get "/#{it}", to: "pages##{it}" } }
  connect "live", to: "barns#live"
  use_doorkeeper scope: "auth" do
    controllers applications: "clients"
    skip_controllers :token_info
  end
  jsonapi_resources(:hay_bales) { jsonapi_relationships }
end"##,
    );
    let routes = &site.code.app.routes;
    assert!(
        routes.diagnostics().is_empty(),
        "{:?}",
        routes.diagnostics()
    );
    for (path, expected) in [
        ("/farm/rules", Some("pages#rules")),
        ("/other/rules", None),
        ("/live", Some("barns#live")),
        ("/auth/applications/new", Some("clients#new")),
        ("/auth/token/info", None),
        ("/hay-bales/1", Some("hay_bales#show")),
        ("/hay_bales", Some("hay_bales#index")),
    ] {
        let target = routes
            .recognize(Verb::Get, path)
            .map(|route| route.target.to_string());
        assert_eq!(target.as_deref(), expected, "{path}");
    }
}
