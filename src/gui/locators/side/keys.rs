//! The keys that a test names as `${KEY_ENTER}`, and the characters by which WebDriver knows them.

const FIRST: u32 = 0xe000;
const LAST: u32 = 0xe05d;
const NUMPAD_0: u32 = 0xe01a;
const F1: u32 = 0xe031;

/// `name` is what follows `KEY_`.
pub fn named(name: &str) -> Option<char> {
    let number = |prefix: &str| name.strip_prefix(prefix)?.parse::<u32>().ok();
    if let Some(digit @ 0..=9) = number("NUMPAD").or_else(|| number("N")) {
        return char::from_u32(NUMPAD_0 + digit);
    }
    if let Some(function @ 1..=12) = number("F") {
        return char::from_u32(F1 + function - 1);
    }
    Some(match name {
        "NULL" => '\u{e000}',
        "CANCEL" => '\u{e001}',
        "HELP" => '\u{e002}',
        "BACKSPACE" | "BKSP" | "BACK_SPACE" => '\u{e003}',
        "TAB" => '\u{e004}',
        "CLEAR" => '\u{e005}',
        "RETURN" => '\u{e006}',
        "ENTER" => '\u{e007}',
        "SHIFT" => '\u{e008}',
        "CONTROL" | "CTRL" => '\u{e009}',
        "ALT" => '\u{e00a}',
        "PAUSE" => '\u{e00b}',
        "ESC" | "ESCAPE" => '\u{e00c}',
        "SPACE" => '\u{e00d}',
        "PAGE_UP" | "PGUP" => '\u{e00e}',
        "PAGE_DOWN" | "PGDN" => '\u{e00f}',
        "END" => '\u{e010}',
        "HOME" => '\u{e011}',
        "LEFT" | "ARROW_LEFT" => '\u{e012}',
        "UP" | "ARROW_UP" => '\u{e013}',
        "RIGHT" | "ARROW_RIGHT" => '\u{e014}',
        "DOWN" | "ARROW_DOWN" => '\u{e015}',
        "INSERT" | "INS" => '\u{e016}',
        "DELETE" | "DEL" => '\u{e017}',
        "SEMICOLON" => '\u{e018}',
        "EQUALS" => '\u{e019}',
        "MULTIPLY" | "MUL" => '\u{e024}',
        "ADD" | "PLUS" => '\u{e025}',
        "SEPARATOR" | "SEP" => '\u{e026}',
        "SUBTRACT" | "MINUS" => '\u{e027}',
        "DECIMAL" | "PERIOD" => '\u{e028}',
        "DIVIDE" | "DIV" => '\u{e029}',
        "META" | "COMMAND" => '\u{e03d}',
        "ZENKAKU_HANKAKU" => '\u{e040}',
        _ => return None,
    })
}

pub fn is_key(character: char) -> bool {
    (FIRST..=LAST).contains(&character.into())
}
