use super::{Language::*, *};

/// Checks the program, that it parses, and that line ends make no difference.
#[track_caller]
fn check(language: Language, text: &str, ruby: &str) -> Template {
    let template = split(language, text);
    assert_eq!(template.ruby.trim_end(), ruby);
    assert_eq!(template.problems, []);
    let mut parser = tree_sitter::Parser::new();
    parser
        .set_language(&tree_sitter_ruby::LANGUAGE.into())
        .unwrap();
    assert!(
        !parser
            .parse(&template.ruby, None)
            .unwrap()
            .root_node()
            .has_error()
    );
    for end in ["\r\n", "\r"] {
        assert_eq!(split(language, &text.replace('\n', end)), template);
    }
    template
}

fn texts(template: &Template) -> Vec<(u32, &str)> {
    template
        .texts
        .iter()
        .map(|(line, text)| (*line, text.as_str()))
        .collect()
}

#[test]
fn erb_code_keeps_its_lines() {
    let view = "<%# note %><%- if a # why -%><%= b '#1' %>\n<%% c %>\n<% end %><%== d(1,\n  2) %>";
    let template = check(Erb, view, "if a; b '#1'\n\nend; d(1,\n  2)");
    assert_eq!(texts(&template), [(2, "<% c %>")]);
}

#[test]
fn a_shorthand_argument_does_not_take_the_next_line() {
    check(
        Erb,
        "<%= render 'a', form: %>\n<%= render 'b' %>",
        "render 'a', form:;\nrender 'b'",
    );
}

#[test]
fn erb_with_two_cdata_blocks() {
    let view =
        "<script>//<![CDATA[\n<%= First.x %>\n//]]></script>\n<![CDATA[ <%= Second.y %> > ]]>Seen";
    assert_eq!(
        texts(&check(Erb, view, "\nFirst.x\n\nSecond.y")),
        [(4, "Seen")]
    );
}

#[test]
fn only_visible_text_is_kept() {
    let view = "<!DOCTYPE html><STYLE>p { }</STYLE><!-- <b>no</b> -->\n<p id=intro class='a <%= b %> c'>\n  \
                Tom &amp;\n  Jerry</p><input name=\"user[age]\"> 1 < 2";
    let template = check(Erb, view, "\nb");
    assert_eq!(texts(&template), [(3, "Tom & Jerry"), (4, "1 < 2")]);
    assert_eq!(template.names, ["intro", "a", "c", "user[age]"]);
}

#[test]
fn html_navigation_becomes_calls() {
    for (view, ruby) in [
        (r#"<a href="/x"><i></i> Say "#, r#"link_to("Say", "/x")"#),
        (r#"<A HREF=/x>"#, r#"link_to("", "/x")"#),
        (
            r#"<a href="/x">"\#{a}"</a>"#,
            r#"link_to("\"\\#\{a}\"", "/x")"#,
        ),
        (
            r#"<a href="<%= x_path %>"><%= t ".k" %></a>"#,
            r#"link_to((t ".k"), x_path)"#,
        ),
        (
            r#"<a href="/x/<%= id %>">No. <%= n %></a>"#,
            r#"link_to("No. #{n}", "/x/#{id}")"#,
        ),
        (
            "<a href='<%= x_path %>'>\n<%= name %></a>",
            "link_to(name, x_path)\nname",
        ),
        (
            "<a href='/'><img alt='Home'></a>",
            r#"link_to("Home", "/")"#,
        ),
        (
            "<a href='/'><%= box do %><% end %></a>",
            r#"link_to(nil, "/"); box do; end"#,
        ),
        (
            "<form action='<%= x_path %>' method=POST>",
            r#"form_tag(x_path, method: "post")"#,
        ),
        (
            "<form action='/find'>",
            r#"form_tag("/find", method: "get")"#,
        ),
        (
            "<button>Go</button><input type=submit value=Save>",
            r#"submit_tag("Go"); submit_tag("Save")"#,
        ),
    ] {
        check(Erb, view, ruby);
    }
}

#[test]
fn haml_blocks_end_on_existing_lines() {
    let view =
        "- if a # why\n  = list do |x|\n    %p= x\n-# note\n  = hidden\n- else\n  none\n= after";
    check(
        Haml,
        view,
        "if a\nlist do |x|\nx; end\n\n\nelse; end\n\nafter",
    );
    check(
        Haml,
        "- case a\n- when 1\n  = b\n- else\n  = c",
        "case a\nwhen 1\nb\nelse\nc; end",
    );
    check(
        Haml,
        "- case a\n  - when 1\n    = b\n  - when 2\n= c",
        "case a\nwhen 1\nb\nwhen 2; end\nc",
    );
}

#[test]
fn haml_lines_continue() {
    check(
        Haml,
        "= f 1,\n  2\n= g(1) + |\n  h |\n= i",
        "f 1,\n  2\ng(1) + \\\n  h\ni",
    );
    let view = "%a.big#top{:title => tip,\n  href: x_path}= t(\".k\")\n%a(href=y id='z') Go #{far}";
    let template = check(
        Haml,
        view,
        "tip\nlink_to(t(\".k\"), x_path)\nlink_to(\"Go #{far}\", y)",
    );
    assert_eq!(template.names, ["big", "top", "z"]);
}

#[test]
fn haml_filters_and_text() {
    let view =
        ":ruby\n  a = 1 # one\n:javascript\n  go(#{b});\n%p It's \\#{no} #{c}\n/ unseen\n\\= seen";
    let template = check(Haml, view, "\na = 1\n\nb\nc");
    assert_eq!(texts(&template), [(5, "It's \\#{no}"), (7, "= seen")]);
    check(
        Haml,
        "- if a\n  :ruby\n    b <<~X\n    X\n= c",
        "if a\n\nb <<~X\n    X\nend; c",
    );
}

#[test]
fn slim() {
    let view = "doctype html\n- items.each\n  li.row: a href=item_path(1, 2) Open\n/ note\n  = hidden\n\
                - if a\n  | Hi #{b}\n- else\n  p(id=\"x\"\n    title=c) = d\nruby:\n  e";
    let ruby = "\nitems.each do\nlink_to(\"Open\", item_path(1, 2)); end\n\n\nif a\nb\nelse\n\nc; d; end\n\ne";
    let template = check(Slim, view, ruby);
    assert_eq!(texts(&template), [(3, "Open"), (7, "Hi")]);
    assert_eq!(template.names, ["row", "x"]);
}

#[test]
fn what_is_never_closed_is_a_problem() {
    for (language, view) in [
        (Erb, "<%= a %>\n<% b"),
        (Haml, "= a\n%p{b: 1"),
        (Slim, "= a\np #{b"),
    ] {
        let template = split(language, view);
        assert!(template.ruby.starts_with('a'));
        assert_eq!(
            template
                .problems
                .iter()
                .map(|problem| problem.line)
                .collect::<Vec<_>>(),
            [2],
            "{language:?}"
        );
    }
}

#[test]
fn any_text_keeps_its_line_count() {
    let words = [
        "<%", "<%=", "%>", "<a href=", "</a>", "%a", "a ", "#{", " do", " |", "=>", ":ruby", "\n",
        "\n  ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let mut text = String::new();
        for _ in 0..random.usize(..30) {
            match random.choice(words).filter(|_| random.u8(..4) > 0) {
                Some(word) => text += word,
                None => {
                    text.extend(random.choice(Vec::from_iter(r#"-=/:'"(){}<>,.#%*\é "#.chars())))
                }
            }
        }
        for language in [Erb, Haml, Slim] {
            assert!(
                split(language, &text).ruby.lines().count() <= text.split('\n').count() + 1,
                "{text:?}"
            );
        }
    }
}
