//! What the comparison with real Rails cannot cover: other versions, gems, recognition and bad input.

use super::*;
use crate::syntax::ruby::Ruby;

fn draw_files(files: &[(&str, &str)]) -> Routes {
    let parsed: Vec<_> = files
        .iter()
        .map(|(_, source)| Ruby::parse(source))
        .collect();
    let files: Vec<_> = files
        .iter()
        .zip(&parsed)
        .map(|((path, _), ruby)| RouteFile { path, ruby })
        .collect();
    Routes::draw(&files, &Inflector::default())
}

fn draw(body: &str) -> Routes {
    draw_files(&[(
        "config/routes.rb",
        &format!("Rails.application.routes.draw do |map|\n{body}\nend"),
    )])
}

/// Each line is a verb, a path, and the target or `none`.
#[track_caller]
fn check_requests(routes: &Routes, requests: &str) {
    for line in requests.trim().lines() {
        let [verb, path, expected] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let found = routes.recognize(Verb::parse(verb).unwrap(), &path.replace('~', "\u{fffc}"));
        assert_eq!(
            found.map_or("none".to_owned(), |route| route.target.to_string()),
            expected,
            "{line}"
        );
    }
}

/// Each line is a named route, without `(.:format)`.
#[track_caller]
fn check_helpers(routes: &Routes, lines: &str) {
    for line in lines.trim().lines().map(str::trim) {
        let route = routes.named(line.split(' ').next().unwrap());
        assert_eq!(
            route
                .map(|route| route.to_string().replace("(.:format)", ""))
                .as_deref(),
            Some(line)
        );
    }
}

#[test]
fn requests_reach_the_first_route_that_matches() {
    let routes = draw(
        r"root 'home#show'
          get 'posts/:year' => 'archive#show', year: /\d{4}/
          resources :posts
          get 'people/:handle' => 'people#show', constraints: { handle: /[^\/]+/ }
          get '(:locale)/about' => 'pages#about', locale: /en|fr/
          get 'files/*path/raw' => 'files#raw'
          get 'café' => 'pages#cafe'
          get 'old' => redirect('/posts')",
    );
    check_requests(
        &routes,
        "get / home#show
         get https://example.com:3000 home#show
         get http://example.com/posts/?page=2#top posts#index
         POST posts.json posts#create
         get /posts/2015 archive#show
         get /posts/20 posts#show
         get /posts/new posts#new
         get /posts/~/edit posts#edit
         get /~/1/edit none
         get /people/a.b@c.org people#show
         get /about pages#about
         get /fr/about pages#about
         get /de/about none
         get /files/a/b.c/raw files#raw
         get /café pages#cafe
         get /old redirect(/posts)
         put /old none
         get #top none
         get mailto:posts none",
    );
}

#[test]
fn a_helper_reaches_other_actions_by_verb() {
    let routes = draw("resources :posts");
    let sibling = |verb| {
        routes
            .sibling(routes.named("posts").unwrap(), verb)
            .map(|route| route.target.to_string())
    };
    assert_eq!(sibling(Verb::Get).unwrap(), "posts#index");
    assert_eq!(sibling(Verb::Post).unwrap(), "posts#create");
    assert_eq!(sibling(Verb::Delete), None);
}

#[test]
fn rails_2() {
    let routes = draw(
        "map.resources :posts, :member => { :publish => :put }, :collection => { :search => :any },
                       :new => { :preview => :post }, :has_many => :tags, :has_one => :author do |post|
           post.resources :comments, :shallow => true, :only => [:index, :show]
         end
         map.resource :session, :as => 'login'
         map.resources :news, :path_prefix => '/:lang', :name_prefix => 'local_'
         map.namespace(:admin) { |admin| admin.resources :users; admin.root :controller => 'home' }
         map.with_options :controller => 'pages' do |pages|
           pages.about 'about/:part', :action => 'about', :part => nil, :conditions => { :method => :get }
         end
         map.root :about
         map.connect ':controller/:action/:id'",
    );
    check_helpers(
        &routes,
        "publish_post PUT /posts/:id/publish posts#publish
         search_posts ANY /posts/search posts#search
         preview_new_post POST /posts/new/preview posts#preview
         edit_post_tag GET /posts/:post_id/tags/:id/edit tags#edit
         post_author GET /posts/:post_id/author authors#show
         post_comments GET /posts/:post_id/comments comments#index
         comment GET /comments/:id comments#show
         new_session GET /login/new sessions#new
         local_news_index GET /:lang/news news#index
         admin_user GET /admin/users/:id admin/users#show
         admin_root ANY /admin admin/home#index
         about GET /about(/:part) pages#about
         root ANY / pages#about",
    );
    assert_eq!(
        routes.named("formatted_posts").unwrap().path,
        "/posts(.:format)"
    );
    check_requests(
        &routes,
        "get /reports reports#index
         post /reports/send/3.xml reports#send
         get /reports/show/~ reports#show
         get /admin/users/ban/3 admin/users#ban
         get /~/show none",
    );
}

#[test]
fn rails_3() {
    let routes = draw(
        "match 'login' => 'sessions#new'
         match 'exit', :to => 'sessions#destroy', :as => 'login'
         controller :feeds, :defaults => { :format => :json } do match 'feed', :to => :show end
         match ':controller(/:action(/:id))(.:format)'",
    );
    check_helpers(
        &routes,
        "login ANY /exit sessions#destroy \n feed ANY /feed feeds#show",
    );
    check_requests(
        &routes,
        "put /login sessions#new \n get /tags/cloud.json tags#cloud",
    );
}

#[test]
fn devise() {
    let routes = draw(
        "devise_for :users, controllers: { sessions: 'logins' }, path_names: { sign_in: 'enter' }, skip: :unlock
         namespace(:staff) { devise_for :admins, only: [:passwords], path: 'account' }
         devise_scope(:user) { get 'join' => 'devise/registrations#new' }
         authenticate(:user, ->(user) { user.admin? }) { resources :reports }",
    );
    check_helpers(
        &routes,
        "new_user_session GET /users/enter logins#new
         new_user_registration GET /users/sign_up devise/registrations#new
         edit_staff_admin_password GET /staff/account/password/edit staff/passwords#edit
         join GET /join devise/registrations#new
         reports GET /reports reports#index",
    );
    assert!(
        routes
            .named("new_user_unlock")
            .or(routes.named("new_staff_admin_session"))
            .is_none()
    );
    assert!(
        routes
            .named("user_google_oauth2_omniauth_authorize")
            .is_some()
    );
    assert_eq!(
        routes.named("new_password").unwrap().path,
        "/users/password/new(.:format)"
    );
    check_requests(&routes, "post /users devise/registrations#create");
}

#[test]
fn engines_are_drawn_where_they_are_mounted() {
    let routes = draw_files(&[
        (
            "config/routes.rb",
            "Rails.application.routes.draw do
               mount Site::Engine => '/'
               mount Blog::Engine, at: 'blog'
               mount Sidekiq::Web => '/jobs'
               resources :posts
             end",
        ),
        (
            "engines/blog/config/routes.rb",
            "Blog::Engine.routes.draw { resources :posts, :tags; root 'posts#index' }",
        ),
    ]);
    assert_eq!(
        routes.named("blog.posts").unwrap().path,
        "/blog/posts(.:format)"
    );
    check_helpers(
        &routes,
        "posts GET /posts posts#index \n tags GET /blog/tags blog/tags#index",
    );
    check_requests(
        &routes,
        "get /blog blog/posts#index \n get /jobs/busy other \n get /nothing none",
    );
}

#[test]
fn other_files_are_drawn_once_in_the_scope_that_loads_them() {
    let routes = draw_files(&[
        (
            "config/routes.rb",
            "Rails.application.routes.draw do
               namespace(:a) { instance_eval(File.read(Rails.root.join('config/routes/a.rb'))) }
               namespace(:b) { extend BRoutes }
             end",
        ),
        ("config/routes/a.rb", "get 'one' => 'x#one'"),
        (
            "config/routes/b.rb",
            "module BRoutes; def self.extended(r) = r.instance_exec { get 'two' => 'x#two' }; end",
        ),
        (
            "config/routes/c.rb",
            "Rails.application.routes.draw { get 'three' => 'x#three' }",
        ),
    ]);
    let names: Vec<_> = routes
        .all()
        .iter()
        .map(|route| route.name.as_deref().unwrap())
        .collect();
    assert_eq!(names, ["a_one", "b_two", "three"]);
    assert_eq!(
        (&*routes.all()[0].file, routes.all()[0].line),
        ("config/routes/a.rb", 1)
    );
}

#[test]
fn what_is_unknown_is_reported_and_the_rest_is_drawn() {
    let routes = draw(
        "use_gatekeeper
         scope(Site.prefix) { resources :posts; namespace(:admin) { resources :posts } }
         if Rails.env.test? then get 'a' => 'x#a' else get 'b' => 'x#b' end",
    );
    assert_eq!(
        routes
            .diagnostics()
            .iter()
            .map(|diagnostic| diagnostic.line.unwrap())
            .collect::<Vec<_>>(),
        [2, 3]
    );
    check_requests(
        &routes,
        "get /a x#a \n get /b x#b \n get /site/posts/1 posts#show \n get /posts posts#index",
    );
    check_requests(
        &routes,
        "get /site/admin/posts admin/posts#index \n get /my/site/posts posts#index",
    );
}

#[test]
fn a_loop_over_a_list_from_elsewhere_still_gives_the_controller() {
    let routes =
        draw(r###"Help::TOPICS.each { |topic| get "help/#{topic}", to: "help##{topic}" }"###);
    assert_eq!(
        routes.named("help_tags").unwrap().target.to_string(),
        "help#\u{fffc}"
    );
    assert!(routes.named("tags").is_none());
    check_requests(&routes, "get /help/tags help#\u{fffc}");
}

#[test]
fn any_mixture_of_calls_draws_and_matches_without_a_panic() {
    let calls = [
        "get",
        "match",
        "root",
        "resources",
        "resource",
        "scope",
        "namespace",
        "member",
        "mount",
        "concern",
        "concerns",
        "devise_for",
        "draw",
        "send",
        "map.resources",
        "map.connect",
        "map.root",
    ];
    let arguments = [
        ":a",
        "''",
        "'/'",
        "'(('",
        "')é:'",
        "'(:a)(/*b)'",
        "':controller/:action'",
        "nil",
        "Unknown",
        "[]",
        "'a' => '#'",
        "as: nil",
        ":a, shallow: true, path: ''",
        "'é/:id', to: 'a#b', id: /(/",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let body = (0..8).fold(String::new(), |body, _| {
            let call = format!(
                "{}({})",
                random.choice(calls).unwrap(),
                random.choice(arguments).unwrap()
            );
            if random.bool() {
                format!("{call} do\n{body}\nend")
            } else {
                format!("{body}\n{call}")
            }
        });
        let routes = draw(&body);
        for route in routes.all() {
            assert!(route.path.starts_with(['/', '(']), "{body}");
            routes.recognize(Verb::Get, &route.path.replace(':', "é"));
        }
    }
}

#[test]
fn recursion_and_growth_end_with_a_report() {
    let nested = |opening: &str, depth| {
        format!(
            "{} resources :a {}",
            opening.repeat(depth),
            " end".repeat(depth)
        )
    };
    for body in [
        "concern(:a) { resources :a, concerns: :a }; concerns :a".to_owned(),
        "def again; again; again; end; again".to_owned(),
        "A = [A, A]; A.each { |a| get a }".to_owned(),
        format!("a = 'ab'; {} get a", "a = a + a;".repeat(60)),
        nested("%w[a b c d e f g h].each do ", 20),
        nested("resources :a do ", 150),
    ] {
        let routes = draw(&format!("get 'first' => 'x#y'\n{body}"));
        assert!(routes.named("first").is_some() && routes.all().len() <= MAX_ROUTES);
        assert!(!routes.diagnostics().is_empty(), "{body}");
    }
    let routes = draw(&format!("get '{}/end' => 'x#y'", "/*a".repeat(50)));
    assert!(routes.recognize(Verb::Get, &"/a".repeat(500)).is_none());
}
