//! Puts the paths of routes and of requests into the one form in which they are compared.

use std::fmt::Write;

use super::value::UNKNOWN;

/// Joins two parts of a route's path. Slashes move inside the optional groups that they precede.
pub fn join(parent: &str, child: &str) -> String {
    let mut path = String::with_capacity(parent.len() + child.len() + 12);
    for segment in parent
        .split('/')
        .chain(child.split('/'))
        .filter(|segment| !segment.is_empty())
    {
        let bare = segment.trim_start_matches('(');
        path.push_str(&segment[..segment.len() - bare.len()]);
        if !path.ends_with("(/") {
            path.push('/');
        }
        path.push_str(bare);
    }
    if path.is_empty() {
        path.push('/');
    } else if is_all_optional(&path) {
        // Such a path must still match `/`.
        path = format!("/{}", path.replacen('/', "", 1));
    }
    path
}

fn is_all_optional(path: &str) -> bool {
    let is_segment =
        |group: &str| group.starts_with('(') && group.trim_start_matches('(').starts_with("/:");
    path.starts_with('(')
        && path.ends_with(')')
        && path.split_inclusive(')').skip(1).all(is_segment)
}

/// Percent-encodes what a URL cannot hold.
pub fn escape(path: String) -> String {
    let is_safe =
        |c: char| c.is_ascii_alphanumeric() || c == UNKNOWN || "/:_().-*%!~';?@&=+$,[]".contains(c);
    if path.chars().all(is_safe) {
        return path;
    }
    let mut escaped = String::new();
    for letter in path.chars() {
        if is_safe(letter) {
            escaped.push(letter);
        } else {
            for byte in letter.encode_utf8(&mut [0; 4]).bytes() {
                write!(escaped, "%{byte:02X}").expect("a string takes any text");
            }
        }
    }
    escaped
}

/// The path of a URL. A link within the page, or with a scheme such as `mailto:`, has none.
pub fn of_request(url: &str) -> Option<String> {
    let url = url.trim();
    let mut path = url
        .split(['?', '#'])
        .next()
        .filter(|path| !path.is_empty())?;
    let first = path.split('/').next().unwrap_or_default();
    if first.contains(':') {
        let address = path[first.len()..].strip_prefix("//")?;
        path = address.find('/').map_or("", |slash| &address[slash..]);
    }
    let mut normal = String::with_capacity(path.len() + 1);
    for segment in path.split('/').filter(|segment| !segment.is_empty()) {
        normal.extend(["/", segment]);
    }
    Some(if normal.is_empty() {
        "/".to_owned()
    } else {
        escape(normal)
    })
}

/// Splits the name of a dynamic segment from the text after it.
pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|c: char| c != '_' && !c.is_ascii_alphanumeric())
            .unwrap_or(text.len()),
    )
}

pub fn has_segment(path: &str, name: &str) -> bool {
    path.split(':')
        .skip(1)
        .any(|rest| split_name(rest).0 == name)
}
