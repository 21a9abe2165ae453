//! Each format, from its text to its entries.

use itertools::Itertools;

use super::*;

/// Each open entry on one line, and then each warning.
fn summary(text: &str) -> Vec<String> {
    let mut diagnostics = Vec::new();
    let entries = parse(text, "b", &mut diagnostics).unwrap();
    let line = |entry: &Entry| {
        let parts = [
            Some(entry.name.clone()),
            entry.title.clone(),
            (entry.status == Status::InProgress).then(|| "started".to_owned()),
            entry.assignees.first().map(|name| format!("by {name}")),
            entry.estimate.map(|days| format!("{days}d")),
            (!entry.after.is_empty()).then(|| format!("after {}", entry.after.join(" "))),
        ];
        parts.into_iter().flatten().join(" | ")
    };
    let warnings = diagnostics.iter().map(Diagnostic::to_string);
    entries.iter().map(line).chain(warnings).collect()
}

#[track_caller]
fn fails(text: &str, parts: &[&str]) {
    let Err(error) = parse(text, "b", &mut Vec::new()) else {
        panic!("this was read: {text}");
    };
    let message = format!("{error:#}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn names_that_look_like_numbers_stay_as_typed() {
    let yaml = "- {name: 1.1, text: é, status: done}\n- {name: &a 1.10, text: b}\n- {name: 007, text: c}
- {name: 12e4567, text: d}\n- {name: True, text: e, after: [*a, 1.1, 007]}\n- {name: 0x1F, text: f, after: 1.10}";
    assert_eq!(
        summary(yaml),
        [
            "1.10",
            "007",
            "12e4567",
            "True | after 1.10 007",
            "0x1F | after 1.10"
        ]
    );
    assert_eq!(
        summary("[\n\t{\n\t\t\"name\": 1.10,\n\t\t\"text\": \"a\"\n\t}\n]"),
        ["1.10"]
    );
}

#[test]
fn a_blank_value_is_no_value() {
    let blanks = "task: '', gherkin: ' ', status: '', assignee: ~, estimate: '', priority: , after: [''], files: []";
    assert_eq!(
        summary(&format!("tasks:\n-\n- {{name: A, text: a, {blanks}}}")),
        ["A"]
    );
}

#[test]
fn estimates_are_read_in_days() {
    for (written, days) in [
        ("1d 4h", 1.5),
        ("1d4h", 1.5),
        ("1w, 2 days", 7.0),
        ("1,5", 1.5),
        ("2.5E+00", 2.5),
        ("240m", 0.5),
        ("3 pts", 3.0),
        ("L", 5.0),
    ] {
        let read = values::estimate(written).unwrap().unwrap();
        assert!((read - days).abs() < 1e-5, "{written}: {read}");
    }
    for written in [
        "-1", "1,000", "1 2", "2-3d", "NaN", "1e99", "soon", "3 months",
    ] {
        assert!(values::estimate(written).is_err(), "{written}");
    }
}

#[test]
fn priorities_have_one_order() {
    let order = [
        "P0",
        "Urgent",
        "2 - High",
        "medium",
        "No priority",
        "Low",
        "10",
    ];
    let read = order.map(|written| Priority::parse(written).unwrap());
    assert!(read.is_sorted_by(|first, second| first < second));
}

#[test]
fn a_status_that_is_not_understood_is_never_waiting() {
    for status in ["✅", "50%", "true", "完了"] {
        fails(
            &format!("- {{name: a, text: a, status: {status}}}"),
            &["b:1", "is unknown"],
        );
    }
    fails("- [?] Print", &["b:1", "`[?]` is unknown"]);
    let read = summary("Key,Summary,Status\nA-1,Print,With legal");
    assert_eq!(read[0], "A-1 | Print | started");
    assert!(read[1].starts_with("b:2: the status `With legal` is unknown"));
}

#[test]
fn done_tasks_do_not_count_towards_the_limit() {
    let done = (0..1_500)
        .map(|number| format!("- [x] Task {number}\n"))
        .join("");
    assert_eq!(summary(&format!("{done}- [ ] Last")), ["Last"]);
}

#[test]
fn faults_are_told_in_plain_words() {
    for (text, parts) in [
        (
            "tasks:\n- name: a\n  text: Fix: this",
            &["line 3", "in quotes"][..],
        ),
        (
            "tasks:\n- name: a\n  text: 'open\n- name: b",
            &["not closed"],
        ),
        ("tasks:\n- name: a\n  name: b", &["line 3", "duplicate"]),
        (
            "tasks:\n- name: a\n  task: @story",
            &["line 3", "in quotes"],
        ),
        (
            "tasks:\n- name: a\n  text: {a: b}",
            &["b:2", "`text` must be a text"],
        ),
        ("tasks:\n- Print", &["b:2", "a task needs keys"]),
        ("tasks:\n  name: a", &["b:2", "must be a list"]),
        (
            "Key,Summary\n\nA-1,\"Print\nA-2,Send",
            &["b:3", "not closed"],
        ),
        ("Key,Summary\nA-1,Print, and send", &["b:2", "more cells"]),
        (
            r#"[{"number": 1, "title": "a"},]"#,
            &["b:1", "JSON is broken"],
        ),
        (r#"[{"number": 1}]"#, &["entry 1", "add `title`"]),
    ] {
        fails(text, parts);
    }
}

#[test]
fn what_is_no_backlog_gets_the_list_of_formats() {
    for text in [
        "",
        "Dear team,\nhello",
        "a,b\n1,2",
        "Rails.routes do\n  get name: 'a', to: b: c\nend",
        "name: CI\non: push",
        "# Title\n\n- a list",
        r#"{"name": "a-package"}"#,
        "12\tOPEN\tPrint an invoice",
        "PK\u{3}\u{4}\u{0}",
    ] {
        fails(
            text,
            &[
                "YAML",
                "Jira",
                "Linear",
                "gh issue",
                "glab issue",
                "Markdown",
            ],
        );
    }
}

const JIRA: &[[&str; 10]] = &[
    [
        "Summary",
        "Issue key",
        "Issue id",
        "Status",
        "Status Category",
        "Assignee",
        "Description",
        "Original Estimate",
        "Custom field (Story Points)",
        "Outward issue link (Blocks)",
    ],
    [
        "Print, then \"send\"",
        "A-1",
        "101",
        "With legal",
        "In Progress",
        "first",
        "tasks:\n- [ ] a; b",
        "14400",
        "",
        "A-2",
    ],
    [
        "Refund", "A-2", "102", "To Do", "To Do", "", "", "", "2.0", "",
    ],
    [
        "Old", "A-3", "103", "Live", "Done", "", "", "", "huge", "A-2",
    ],
];

/// Seeded mixes of what spreadsheets and people do to a table.
#[test]
fn a_table_gives_the_same_tasks_however_it_was_saved() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut columns = Vec::from_iter(0..JIRA[0].len());
        random.shuffle(&mut columns);
        let separator = random.choice([",", ";", "\t", ", "]).unwrap();
        let line_end = random.choice(["\n", "\r\n", "\r"]).unwrap();
        let above = random
            .choice(["", "sep=;\n", "Filter name: Sprint 4\n\n"])
            .unwrap();
        let below = random.choice(["", "\n", "\n\n \n"]).unwrap();
        let (quotes_all, is_upper) = (random.bool(), random.bool());
        let cell = |row: usize, column: usize| match JIRA[row][column] {
            name if row == 0 && is_upper => name.to_uppercase(),
            text if quotes_all || text.contains([',', ';', '"', '\n']) => {
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            text => text.to_owned(),
        };
        let row = |row| {
            columns
                .iter()
                .map(|&column| cell(row, column))
                .join(separator)
        };
        let text = format!("{above}{}{below}", (0..JIRA.len()).map(row).join("\n"));
        assert_eq!(
            summary(&text.replace('\n', line_end)),
            [
                "A-1 | Print, then \"send\" | started | by first | 0.5d",
                "A-2 | Refund | 2d | after A-1"
            ],
            "{text}"
        );
    }
}

#[test]
fn linears_dates_explain_a_teams_own_status() {
    let csv = "ID,Team,Title,Status,Estimate,Priority,Started,Completed,Canceled,Blocked by
E-1,Web,Print,Polishing,3,Urgent,2026-01-05,,,
E-2,Web,Send,Todo,,No priority,,,,\"E-1, E-3, X-9\"
E-3,Web,Old,Live,,Low,2026-01-01,2026-01-02,,";
    assert_eq!(
        summary(csv),
        [
            "E-1 | Print | started | 3d",
            "E-2 | Send | after E-1",
            "b:3: E-2 is blocked by X-9, which is not in the backlog, so it is taken as done"
        ]
    );
}

#[test]
fn issues_of_github_and_gitlab() {
    let github = r#"[
        {"number": 7, "title": "Print", "state": "OPEN", "assignees": [{"login": "first", "name": ""}],
         "labels": [{"name": "status: in progress"}, {"name": "priority: high"}]},
        {"number": 8, "title": "Send", "body": null, "labels": [{"name": "testing"}],
         "blockedBy": {"nodes": [{"number": 7, "state": "OPEN"}, {"number": 2, "state": "CLOSED"}]}},
        {"number": 9, "title": "Old", "state": "CLOSED"}]"#;
    assert_eq!(
        summary(github),
        ["#7 | Print | started | by first", "#8 | Send | after #7"]
    );
    let entries = parse(github, "b", &mut Vec::new()).unwrap();
    assert_eq!(Some(entries[0].priority), Priority::parse("high"));

    let gitlab = r#"[{"id": 900, "iid": 7, "title": "Print", "state": "opened", "weight": 0,
        "labels": ["workflow::in review"], "assignees": [{"username": "first"}],
        "time_stats": {"time_estimate": 57600}}]"#;
    assert_eq!(summary(gitlab), ["#7 | Print | started | by first | 2d"]);
}

#[test]
fn no_item_of_a_list_is_passed_over() {
    let markdown =
        "# Testing\n- [ ] :bug: Fix it\n- [ ] (urgent) Send\n- [✔️] Old\n# Done\n- [ ] Not yet";
    assert_eq!(
        summary(markdown),
        [":bug: Fix it", "(urgent) Send", "Not yet"]
    );
    fails("- [o] Print", &["`[o]` is unknown"]);
}

#[test]
fn a_markdown_list() {
    let markdown = "# Sprint\n\n## In progress\n- [ ] **Print** an invoice @first\n  - [x] a step\n
## Later\n-[] [SHOP-2](https://example.com/2) Send it\n1. [/] Refund\n* [X] Old\n- [a](link)
<!--\n- [ ] Dropped\n-->\n```\n- [ ] An example\n```";
    assert_eq!(
        summary(markdown),
        [
            "Print an invoice | started | by first",
            "SHOP-2 Send it",
            "Refund | started"
        ]
    );
}
