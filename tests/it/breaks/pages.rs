//! Routes, actions, views and locale keys.

use super::*;

const LOCALE: &str = "config/locales/en.yml";
const FORM: &str = "app/views/posts/_form.html.erb";

#[test]
fn a_lost_route_breaks_its_helper_and_its_path() {
    let bench = Bench::new();
    let link = [(NEW_VIEW, "", "<%= link_to 'About', about_path %>")];
    let rename = (ROUTES, "as: :about", "as: :company");
    bench.check(&[rename], &link, &["route about_path -> company_path"]);
    let helper = (
        "app/helpers/old_helper.rb",
        "",
        "module OldHelper\n  def about_path = company_path\nend",
    );
    bench.check(&[rename, helper], &link, &[]);

    let limit = [(
        ROUTES,
        "resources :posts do",
        "resources :posts, only: :index do",
    )];
    bench.check(
        &limit,
        &[(NEW_VIEW, "", "<%= edit_post_url(@post) %>")],
        &["route edit_post_url removed"],
    );
    bench.check(&limit, &[(NEW_VIEW, "", "<%= posts_url %>")], &[]);

    let visit = [(NEW_SPEC, "", "it { visit '/about' }")];
    bench.check(
        &[(ROUTES, "get \"about\"", "get \"company\"")],
        &visit,
        &["route /about -> /company"],
    );
    bench.check(&[rename], &visit, &[]);
}

#[test]
fn a_lost_action_breaks_routes_links_and_tests() {
    let bench = Bench::new();
    let rename = (CONTROLLER, "def preview", "def draft");
    for using in [
        (
            ROUTES,
            "  get \"about\"",
            "  get \"peek\", to: \"posts#preview\"\n  get \"about\"",
        ),
        (
            NEW_VIEW,
            "",
            "<%= link_to 'Look', preview_post_path(@post) %>",
        ),
        (
            "spec/controllers/posts_controller_spec.rb",
            "",
            "it { get :preview }",
        ),
    ] {
        bench.check(&[rename], &[using], &["action preview -> draft"]);
        // A view alone is an action.
        bench.check(
            &[rename, ("app/views/posts/preview.html.erb", "", "Hello")],
            &[using],
            &[],
        );
    }
}

#[test]
fn a_lost_view_breaks_what_renders_it() {
    let bench = Bench::new();
    let moved = |path| [(FORM, "", ""), (path, "", "<form></form>")];
    for code in [
        "render 'form'",
        "render 'posts/form', post: @post",
        "render partial: 'form'",
    ] {
        let rendering = [(NEW_VIEW, "", &*format!("<%= {code} %>"))];
        let renamed = moved("app/views/posts/_fields.html.erb");
        bench.check(
            &renamed,
            &rendering,
            &["partial posts/form -> posts/fields"],
        );
        bench.check(&moved("app/views/posts/_form.html.haml"), &rendering, &[]);
    }
    bench.check(
        &moved("app/views/application/_form.html.erb"),
        &[(NEW_VIEW, "", "<%= render 'form' %>")],
        &[],
    );
    bench.check(
        &[("app/views/posts/_post.html.erb", "", "")],
        &[(NEW_VIEW, "", "<%= render @posts %>")],
        &["partial posts/post removed"],
    );
    bench.check(
        &[("app/views/posts/index.html.erb", "", "")],
        &[(CONTROLLER, "head :ok", "render :index")],
        &["view posts/index removed"],
    );
}

#[test]
fn a_lost_locale_key_breaks_each_way_to_name_it() {
    let bench = Bench::new();
    let rename = (LOCALE, "hint:", "advice:");
    for code in [
        "t('posts.new.hint')",
        "t('.hint')",
        "I18n.t(:hint, scope: %i[posts new])",
    ] {
        let using = [(NEW_VIEW, "", &*format!("<%= {code} %>"))];
        bench.check(
            &[rename],
            &using,
            &["locale key posts.new.hint -> posts.new.advice"],
        );
        let elsewhere = (
            "config/locales/posts.yml",
            "",
            "en:\n  posts:\n    new:\n      hint: Write",
        );
        bench.check(&[rename, elsewhere], &using, &[]);
        bench.check(
            &[(LOCALE, "      hint: Write something", "      <<: *shared")],
            &using,
            &[],
        );
    }
    bench.check(
        &[rename],
        &[(NEW_VIEW, "", "<%= t('.hint', default: 'Write') %>")],
        &[],
    );
    bench.check(
        &[(LOCALE, "title:", "heading:")],
        &[(
            CONTROLLER,
            "def index\n",
            "def index\n    flash.now[:notice] = t('.title')\n",
        )],
        &["locale key posts.index.title -> posts.index.heading"],
    );
}

#[test]
fn route_names_and_locale_keys_that_both_add_are_there_twice() {
    let bench = Bench::new();
    let first = [(
        ROUTES,
        "  get \"about\"",
        "  get \"faq\", to: \"pages#faq\", as: :help\n  get \"about\"",
    )];
    let last = |name| format!("  end\n  get \"support\", to: \"pages#support\", as: :{name}\n");
    bench.check(
        &first,
        &[(ROUTES, "  end\n", &last("help"))],
        &["route help duplicated"],
    );
    bench.check(&first, &[(ROUTES, "  end\n", &last("support"))], &[]);

    let same_path = |action| format!("  end\n  get \"faq\", to: \"pages#{action}\"\n");
    bench.check(
        &first,
        &[(ROUTES, "  end\n", &same_path("answers"))],
        &["route /faq duplicated"],
    );
    bench.check(&first, &[(ROUTES, "  end\n", &same_path("faq"))], &[]);

    let first = [(LOCALE, "  greeting", "  menu:\n    home: Home\n  greeting")];
    bench.check(
        &first,
        &[(LOCALE, "Goodbye", "Goodbye\n  menu:\n    help: Help")],
        &["locale key menu duplicated"],
    );
    let other_file = |text| [("config/locales/menu.yml", "", text)];
    bench.check(
        &first,
        &other_file("en:\n  menu:\n    home: Start"),
        &["locale key menu.home duplicated"],
    );
    bench.check(&first, &other_file("en:\n  menu:\n    help: Help"), &[]);
    bench.check(&first, &other_file("fr:\n  menu:\n    home: Accueil"), &[]);
}

#[test]
fn a_helper_may_outlive_one_of_its_verbs() {
    let bench = Bench::new();
    let destroy = "  def destroy = head(:ok)\n";
    let base = Files::blog().edited(&[(
        CONTROLLER,
        "  def preview",
        &format!("{destroy}  def preview"),
    )]);
    let limit = [(
        ROUTES,
        "resources :posts do",
        "resources :posts, except: :destroy do",
    )];
    for using in [
        (
            NEW_VIEW,
            "",
            "<%= button_to 'Delete', post_path(@post), method: :delete %>",
        ),
        (
            NEW_VIEW,
            "",
            "<%= link_to 'Delete', post_path(@post), data: { turbo_method: :delete } %>",
        ),
        (NEW_SPEC, "", "it { delete post_path(1) }"),
    ] {
        bench.check_from(&base, &limit, &[using], &["route DELETE post_path removed"]);
        bench.check_from(
            &base,
            &[(CONTROLLER, destroy, "")],
            &[using],
            &["action destroy removed"],
        );
    }
    bench.check_from(
        &base,
        &limit,
        &[(NEW_VIEW, "", "<%= link_to 'Show', post_path(@post) %>")],
        &[],
    );
    let direct = (
        ROUTES,
        "  get \"about\", to: \"pages#about\", as: :about",
        "  direct(:about) { 'https://example.com' }",
    );
    bench.check(
        &[direct],
        &[(NEW_VIEW, "", "<%= link_to 'About', about_url %>")],
        &[],
    );
}

#[test]
fn streams_associations_and_layouts_need_their_templates() {
    let bench = Bench::new();
    for code in [
        "turbo_stream.append :posts, partial: 'posts/post'",
        "render @user.posts",
        "render layout: 'post'",
    ] {
        bench.check(
            &[("app/views/posts/_post.html.erb", "", "")],
            &[(NEW_VIEW, "", &format!("<%= {code} %>"))],
            &["partial posts/post removed"],
        );
    }
    let layout = "app/views/layouts/print.html.erb";
    bench.check_from(
        &Files::blog().edited(&[(layout, "", "<%= yield %>")]),
        &[(layout, "", "")],
        &[(CONTROLLER, "head :ok", "render layout: 'print'")],
        &["view layouts/print removed"],
    );
}
