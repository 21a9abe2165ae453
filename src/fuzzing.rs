//! What each target in `fuzz/` does with its input. Any text is fair, and none may panic or hang.

use std::sync::Arc;

use itertools::Itertools;

use crate::{
    conflicts::backlog,
    rails::{
        App, File, Files,
        code::{Code, Node, TaskGraph, Via},
        layout::Layout,
    },
    repo::config::Config,
    study::corpus::Corpus,
    syntax::{
        Facts, Kind,
        gherkin::{self, TagExpression},
        outline::{Format, Outline},
        patterns::{self, Patterns, Source},
        template::{self, Language},
    },
};

/// Separates the parts of an input that stands for several texts.
const SEPARATOR: &str = "\n=====\n";

/// A feature, nested steps, and a tag expression.
pub fn gherkin(text: &str) {
    let feature = gherkin::parse(text);
    let tags = TagExpression::parse(text.lines().next().unwrap_or_default());
    for scenario in &feature.scenarios {
        assert!(scenario.first_line <= scenario.line && scenario.line <= scenario.last_line);
        for pickle in feature.pickles(scenario) {
            _ = tags.as_ref().map(|it| it.matches(&pickle.tags));
        }
    }
    gherkin::parse_steps(text);
}

/// A view in each language.
pub fn views(text: &str) {
    for language in [Language::Erb, Language::Haml, Language::Slim] {
        template::split(language, text);
    }
}

/// A file of each kind that the search for breaks reads.
pub fn outlines(text: &str) {
    for format in [
        Format::Ruby,
        Format::TestRuby,
        Format::Examples,
        Format::DatabaseRuby,
        Format::Erb,
        Format::Gherkin,
        Format::Locale,
        Format::Fixtures,
        Format::Sql,
        Format::Gems,
    ] {
        let outline = Outline::extract(format, text);
        let scopes = outline.scopes.len();
        assert!(outline.definitions.iter().all(|one| one.scope < scopes));
        assert!(outline.uses.iter().all(|one| one.scope < scopes));
    }
}

/// A step pattern of either kind, then flags, a step and a replacement, each on its own line.
pub fn patterns(text: &str) {
    let Some([source, flags, step, replacement]) = text.splitn(4, '\n').collect_array() else {
        return;
    };
    let regex = Source::Regex {
        source: source.into(),
        flags: flags.into(),
    };
    let matches = Patterns::new(vec![regex, Source::Text(source.into())], &[]).matches(step);
    let is_match = matches.iter().any(|it| it.index == 0);
    assert_eq!(is_match, patterns::captures(source, flags, step).is_some());
    patterns::replace(source, flags, step, replacement, true);
}

/// A configuration, a backlog, a list of pull requests, a corpus, a commit message and a locale file.
pub fn documents(text: &str) {
    _ = Config::parse(text);
    _ = backlog::parse(text, "backlog.yml", &mut Vec::new());
    _ = Corpus::parse(text, "corpus.json");
    _ = crate::conflicts::parse_pull_requests(text, "open.json");
    _ = crate::repo::history::Subject::of(text).to_string();
    Facts::extract(Kind::Locale, text);
}

/// The files of an application, whose every method, view and step is then followed.
pub fn application(text: &str) {
    const FILES: [(&str, Kind); 8] = [
        ("config/routes.rb", Kind::Ruby),
        ("features/steps.rb", Kind::TestRuby),
        ("features/posts.feature", Kind::Gherkin),
        ("app/controllers/posts_controller.rb", Kind::Ruby),
        ("app/models/post.rb", Kind::Ruby),
        ("app/views/posts/index.html.erb", Kind::Erb),
        ("config/initializers/inflections.rb", Kind::Ruby),
        ("spec/models/post_spec.rb", Kind::Examples),
    ];
    let layout =
        Layout::find(FILES.iter().map(|it| it.0), &Config::default(), "").expect("it has routes");
    let file = |(&(path, kind), text): (&(&str, Kind), &str)| File {
        facts: Arc::new(Facts::extract(kind, text)),
        ..File::unread(path.into(), &layout)
    };
    let files = FILES
        .iter()
        .zip(text.split(SEPARATOR))
        .map(file)
        .sorted_by(|a, b| a.path.cmp(&b.path));
    let code = Code::new(Arc::new(App::new(Files(files.collect()), &layout, "en")));

    let features = code
        .app
        .files
        .iter()
        .filter_map(|(_, file)| file.facts.feature());
    let steps = features
        .flat_map(|it| &it.scenarios)
        .flat_map(|it| &it.steps);
    let bodies = code
        .app
        .files
        .bodies()
        .map(|(body, _)| Node::Code(body, Vec::new()));
    let targets = steps
        .map(|step| Node::Step(step.text.as_str().into()))
        .chain(bodies);
    let mut graph = TaskGraph::new(&code);
    let starts = targets
        .map(|node| (graph.start(&FILES[2].0.into(), 1, Via::Step, &node), 0))
        .collect_vec();
    let paths = graph.walk(&starts, u32::MAX / 2, |_, _| Some(1));
    for (_, node, _) in graph.files(&paths) {
        assert!(!graph.chain(&paths, node).is_empty());
    }
    graph.diagnostics();
}

/// A model of an app, from which tests are then generated, and a saved suite.
#[cfg(feature = "gui")]
pub fn gui(text: &str) {
    use crate::gui::mobile::{augmented::Augmented, generate, model, suite};

    let reading = model::Options {
        ignore_guards: true,
        ..model::Options::default()
    };
    if let Ok(app) =
        model::Model::parse(text, "model.yml", &reading).and_then(|it| Augmented::new(it.0))
    {
        _ = generate::generate(&app, &generate::Options::default());
    }
    _ = suite::parse(text, "suite.json");
}
