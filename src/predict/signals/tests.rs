//! The values of signals on the demo's repository, worked out from its files and its history.

use super::*;
use crate::{
    predict::{Analysis, Method},
    repo::{cache::Store, demo, workspace::Workspace},
    task::{Known, Resolver},
};

/// The row of each candidate of the demo's task T1.
fn rows(known: Known) -> impl Fn(&str) -> Option<Row> {
    let folder = tempfile::tempdir().unwrap();
    demo::build(folder.path()).unwrap();
    let workspace = Workspace::open(folder.path(), Store::default()).unwrap();
    let task = Resolver::new(&workspace, None, known).task("T1").unwrap();
    let analysis = Analysis::load(&workspace, &task, Method::Ranked).unwrap();
    let signals = analysis.evidence(&task).unwrap().signals;
    move |path| {
        let mut candidates = signals.candidates.iter();
        let place = candidates.position(|candidate| *candidate.path == *path)?;
        Some(signals.rows[place])
    }
}

#[test]
fn the_tests_alone_give_signals_of_the_task_the_code_and_the_past() {
    let row = rows(Known::Tests);
    let controller = row("app/controllers/classes_controller.rb").unwrap();
    let of_task = [
        (Signal::Knowledge, 4.0),
        (Signal::Scenarios, 1.0),
        (Signal::Examples, 0.0),
        (Signal::EditedTests, 2.0),
        (Signal::EditedApplication, 0.0),
        (Signal::Commits, 0.0),
        (Signal::TicketWords, 0.0),
    ];
    for (signal, value) in of_task {
        assert_eq!(controller[signal], value, "{signal:?}");
    }
    assert_eq!(
        controller[Signal::Class],
        f32::from(FileClass::Application as u8)
    );

    // The scenario opens a class's page, and has nothing to do with notices.
    let notice = row("app/models/notice.rb").unwrap();
    for signal in [Signal::PageOfAny, Signal::TogetherChanges, Signal::PathAll] {
        assert!(controller[signal] > 0.0, "{signal:?}");
        assert_eq!(notice[signal], 0.0, "{signal:?}");
    }
    assert!(row("features/grades.feature").is_none());
}

#[test]
fn work_so_far_is_counted_and_is_no_candidate() {
    let row = rows(Known::Code);
    assert!(row("app/controllers/classes_controller.rb").is_none());
    let notice = row("app/models/notice.rb").unwrap();
    assert_eq!(notice[Signal::Knowledge], 5.0);
    assert_eq!(notice[Signal::Commits], 2.0);
    assert!(notice[Signal::EditedApplication] > 0.0);
}
