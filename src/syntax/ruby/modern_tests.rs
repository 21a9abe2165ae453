//! Ruby 3.0 to 4.0 gives no warning, and the same facts as its older spelling.

use super::*;

/// Each call, as `line:method/call`, where `method` is the one that holds it.
#[track_caller]
fn calls(source: &str) -> Vec<String> {
    let ruby = Ruby::parse(source);
    assert_eq!(ruby.problems, [], "{source}");
    let mut calls = Vec::new();
    for body in &ruby.bodies {
        let method = match &body.role {
            Role::Method { name, .. } => name.as_str(),
            _ => "",
        };
        body.block.code.each_call(&mut |call| {
            calls.push(format!("{}:{method}/{}", call.line, call.name));
        });
    }
    calls
}

/// Pairs of a newer form and an older one with the same meaning on the same lines.
#[rustfmt::skip]
const SAME: [(&str, &str); 26] = [
    ("def a(&)\n  x.walk list, &\nend", "def a(&b)\n  x.walk(list, &b)\nend"),
    ("def a(&)\n  walk & # on\nend", "def a(&b)\n  walk(&b)\nend"),
    ("def a(&)\n  walk(\n    list,\n    &\n  )\nend", "def a(&b)\n  walk(\n    list,\n    &b\n  )\nend"),
    ("def a(&)\n  if b\n    c d, &\n  else\n    e &\n  end\nend", "def a(&f)\n  if b\n    c(d)\n  else\n    e\n  end\nend"),
    ("a b, & c", "a(b, &c)"),
    ("def a = raise Tax, b", "def a() raise(Tax, b) end"),
    ("def self.a(b = c(1)) = d.e b, f: g", "def self.a(b = c(1)) d.e(b, f: g) end"),
    ("private def a = b c", "private def a() b(c) end"),
    ("def a = # why\n  b c,\n    d", "def a\n  b(c,\n    d) end"),
    ("def a = b c do |d|\n  e\nend", "def a() b(c) do |d|\n  e\nend end"),
    ("def ==(other) = b other", "def ==(other) b(other) end"),
    ("def a = b c; def d = e\ndef f = g h i", "def a() b(c) end; def d() e end\ndef f() g(h(i)) end"),
    ("def a = b <<~T\n  #{c}\nT", "def a() b(\"\n  #{c}\n\") end"),
    ("a\n  || b", "a ||\n  b"),
    ("a # one\n  # two\n  && b\n  || c", "a &&\n\n  b ||\n  c"),
    ("if a\n  and b\n  or c\n  d\nend", "if a and\n  b or\n  c\n  d\nend"),
    ("a <<~A\n  #{\n    <<~B\n      it's #{b}\n    B\n  }\nA\nc", "a \"\n  #{\n    \"\n      it's #{b}\n    \"\n  }\n\"\nc"),
    ("a <<~A\n  #{<<~'B'}\n    #{text}\n  B\n  #{b}\nA", "a \"\n\n\n\n  #{b}\n\""),
    ("a(<<~A,\n  #{b}\nA\n  <<~B, <<~C)\n  #{c}\nB\n  #{d}\nC", "a(\"\n  #{b}\n\",\n  \"\n  #{c}\n\", \"\n  #{d}\n\")"),
    ("a { it.b }; c { _1.d(_2) }", "a { |x| x.b }; c { |x, y| x.d(y) }"),
    ("a(&:b)", "a { |x| x.b }"),
    ("def a(total)\n  b(total /2)\nend", "def a(total)\n  b(total / 2)\nend"),
    ("list = a\nlist <<item\nb", "list = a\nlist << item\nb"),
    ("a = ->(b; c) { c = d(b) }", "a = ->(b) { c = d(b) }"),
    ("def !@\n  a\nend", "def !\n  a\nend"),
    ("alias a b", "alias_method :a, :b"),
];

#[test]
fn newer_forms_read_as_older_ones() {
    for (newer, older) in SAME {
        assert_eq!(calls(newer), calls(older), "{newer}");
    }
}

#[test]
fn newer_forms_read_alike_in_any_company() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..40 {
        let (mut newer, mut older) = (String::new(), String::new());
        for index in 0..5 {
            let (new_form, old_form) = SAME[random.usize(..SAME.len())];
            newer += &format!("class C{index}\n{new_form}\nend\n");
            older += &format!("class C{index}\n{old_form}\nend\n");
        }
        assert_eq!(calls(&newer), calls(&older), "{newer}");
    }
}

#[test]
fn text_that_looks_like_a_newer_form_is_left_alone() {
    let ruby = Ruby::parse("TEXT = '\n  or def a = b, &)'\ndef c = d e");
    assert_eq!(ruby.problems, []);
    assert_eq!(
        ruby.assignments[0].value.text(),
        Some("\n  or def a = b, &)")
    );
}

#[test]
fn a_variable_is_no_call_however_it_is_bound() {
    let source = "case a\nin {b:, c: [d, *e]} if b then [b, d, e]\nin Foo => f then f\nend
a => {g:}\nfor h in a do [g, h] end\nbegin\nrescue => i\ni\nend\nj, (k, *l) = a\na { |(m, n)| [j, k, l, m, n] }";
    let expected = ["1:/a", "5:/a", "6:/a", "11:/a", "12:/a"];
    assert_eq!(calls(source), expected);
}

#[test]
fn a_variable_ends_with_its_block() {
    assert_eq!(calls("a { |b| c = b }\nb\nc"), ["1:/a", "2:/b", "3:/c"]);
}

#[test]
fn constants_and_classes_are_declared_in_every_way() {
    let ruby = Ruby::parse("A, B = 1, 2\nPoint = Data.define(:x) do\n  def norm = x\nend");
    let names: Vec<_> = ruby.assignments.iter().map(|each| &each.name).collect();
    assert_eq!(names, ["A", "B", "Point"]);
    let method = ruby.bodies.last().unwrap();
    assert_eq!(ruby.scopes[method.scope].name, "Point");
}

#[test]
fn a_long_sum_is_not_deep() {
    assert_eq!(calls(&vec!["a"; 1_000].join(" + ")).len(), 1_000);
}

#[test]
fn a_real_error_beside_a_newer_form_keeps_its_line() {
    let ruby = Ruby::parse("def a = b c\nd\n  || e\nx = = )\n");
    assert_eq!(ruby.problems[0].line, 4);
}
