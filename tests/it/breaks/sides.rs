//! Whose fault a break is, when tasks have different bases, clash, or move files.

use super::*;

const RENAME: Edit<'_> = (USER, "def full_name", "def display_name");
const CALL: Edit<'_> = (NEW_VIEW, "", "<%= @user.full_name %>");
const RENAMED: [&str; 1] = ["method full_name -> display_name"];

#[test]
fn what_the_main_branch_did_is_not_the_other_tasks_fault() {
    let (bench, old) = (Bench::new(), Files::blog());
    let main = old.edited(&[RENAME]);
    let (calling, unrelated) = (old.edited(&[CALL]), main.edited(&[(POST, "all", "none")]));
    assert_eq!(
        bench.between(&main, [[&old, &calling], [&main, &unrelated]]),
        []
    );
    assert_eq!(
        summaries(&bench.against_main(&old, &calling, &main)),
        RENAMED
    );
    // Nor is it the fault of a stale task that made the same change.
    assert_eq!(bench.between(&main, [[&old, &calling], [&old, &main]]), []);
}

#[test]
fn tasks_with_different_bases_meet_on_the_main_branch() {
    let (bench, old) = (Bench::new(), Files::blog());
    let main = old.edited(&[(USER, "puts message", "warn message")]);
    let (renaming, calling) = (old.edited(&[RENAME]), main.edited(&[CALL]));
    assert_eq!(
        summaries(&bench.between(&main, [[&old, &renaming], [&main, &calling]])),
        RENAMED
    );
    // What the main branch has gained since then still supplies the name.
    let main = main.edited(&[(
        "app/models/application_record.rb",
        "  self.",
        "  def full_name = id\n  self.",
    )]);
    assert_eq!(
        bench.between(&main, [[&old, &renaming], [&main, &main.edited(&[CALL])]]),
        []
    );
}

#[test]
fn a_clash_in_one_file_does_not_hide_a_break() {
    let bench = Bench::new();
    bench.check(
        &[RENAME, (POST, "all", "none")],
        &[CALL, (POST, "all", "recent")],
        &RENAMED,
    );
    bench.check(
        &[RENAME, (USER, "nickname", "id")],
        &[CALL, (USER, "nickname", "email")],
        &RENAMED,
    );
    // Where the clash is over the definition itself, its resolution decides.
    bench.check(
        &[RENAME],
        &[CALL, (USER, "def full_name", "def full_name(style = nil)")],
        &[],
    );
}

#[test]
fn edits_follow_a_moved_file() {
    let (bench, base) = (Bench::new(), Files::blog());
    let moved = [
        (USER, "", ""),
        ("app/models/people/user.rb", "", base.0[USER].trim_end()),
    ];
    bench.check(&[RENAME], &[&moved[..], &[CALL]].concat(), &RENAMED);

    // The call moves with its file, and the rename has mended it there.
    let base = base.edited(&[CALL]);
    let mended = [RENAME, (NEW_VIEW, "full_name", "display_name")];
    let moved = [
        (NEW_VIEW, "", ""),
        ("app/views/posts/edit.html.erb", "", CALL.2),
    ];
    bench.check_from(&base, &mended, &moved, &[]);
}

#[test]
fn a_file_that_cannot_be_parsed_loses_nothing() {
    Bench::new().check(
        &[(USER, "  def full_name", "  ) def ( full_name")],
        &[CALL],
        &[],
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let mut base = Files::blog();
    for text in base.0.values_mut() {
        *text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    }
    let losing = [
        RENAME,
        ("config/locales/en.yml", "greeting", "welcome"),
        ("test/fixtures/users.yml", "alice:", "anna:"),
    ];
    let using = [
        (NEW_VIEW, "", "<%= @user.full_name %>\r\n<%= t :greeting %>"),
        (NEW_SPEC, "", "users(:alice)"),
    ];
    let expected = [
        RENAMED[0],
        "locale key greeting -> welcome",
        "fixture alice -> anna",
    ];
    Bench::new().check_from(&base, &losing, &using, &expected);
}

#[test]
fn a_side_never_breaks_with_itself_and_the_order_of_sides_does_not_matter() {
    let (bench, base) = (Bench::new(), Files::blog().edited(&[CALL]));
    let mut random = fastrand::Rng::with_seed(16);
    let mut scrambled = || {
        let mut files = base.clone();
        for text in files.0.values_mut() {
            let mut lines: Vec<_> = text.lines().collect();
            let [from, to] = [(); 2].map(|()| random.usize(..lines.len()));
            match random.u8(..6) {
                0 => drop(lines.remove(from)),
                1 => lines.insert(to, lines[from]),
                _ => {}
            }
            *text = lines.join("\n") + "\n";
        }
        files
    };
    for _ in 0..20 {
        let (one, other) = (scrambled(), scrambled());
        assert_eq!(bench.between(&base, [[&base, &one], [&base, &one]]), []);
        let [forth, back] = [[&one, &other], [&other, &one]].map(|[left, right]| {
            let mut found = summaries(&bench.between(&base, [[&base, left], [&base, right]]));
            found.sort();
            found
        });
        assert_eq!(forth, back);
    }
}
