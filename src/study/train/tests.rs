//! Training on the demo's small repository.

use super::*;
use crate::repo::{cache::Store, demo};

fn train_on_the_demo() -> (Vec<u8>, BTreeMap<Lesson, Report>) {
    let folder = tempfile::tempdir().unwrap();
    demo::build(folder.path()).unwrap();
    let workspace = Workspace::open(folder.path(), Store::default()).unwrap();
    let read = |url: &str| {
        let listed = Listed {
            url: url.to_owned(),
            tip: "main".to_owned(),
            is_for_choosing: true,
        };
        Project::read(&workspace, &listed, &|_, _| Box::new(|| ())).unwrap()
    };
    let projects = [read("one"), read("other")];
    assert!(projects[0].failures().is_empty() && projects[0].sample_count() > 30);
    let mut folds = Folds::fit(&projects, 2, &[], true).unwrap();
    let model = folds.finish().unwrap();
    assert_eq!(
        folds.models[0]
            .trained_on
            .iter()
            .map(|project| &project.name)
            .collect_vec(),
        ["other"]
    );
    (model.to_bytes().unwrap(), folds.scores())
}

#[test]
fn training_gives_the_same_usable_model_every_time() {
    let (bytes, scores) = train_on_the_demo();
    assert!(bytes == train_on_the_demo().0);
    let model = Model::from_bytes(&bytes).unwrap();
    assert_eq!(model.trained_on.len(), 2);
    // Both projects are the same repository, so this shows that it learns, and nothing of accuracy.
    let (_, in_top_three) = scores[&Lesson::Cucumber].hits[1];
    assert!(in_top_three > 0.6, "{in_top_three}");
}

#[test]
fn a_line_of_the_list_without_its_commit_is_refused() {
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        list.path(),
        "# Projects\n\nhttps://example.com/shop choosing\n",
    )
    .unwrap();
    let error = Listed::read_all(list.path()).err().unwrap().to_string();
    assert!(error.contains(":3: expected a URL, a commit"), "{error}");
}
