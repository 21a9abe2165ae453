//! Decides which controls a crawl may use. In doubt, it leaves a control alone.

use std::sync::LazyLock;

use itertools::Itertools;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{
    Options, Reason,
    survey::{Control, Kind},
};
use crate::gui::webdriver::Url;

/// Matches, among lower-case words with single spaces, what signs out or takes something away.
static UNSAFE_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    let anywhere = "logout|logoff|signout|signoff|delete|destroy|退出|登出|注销|删除|刪除|ログアウト|削除|로그아웃|삭제|🗑";
    let beginnings = "delet|remov|eras|purg|trash|discard|unsubscrib|revok|deactivat|disabl|disconnect|\
        terminat|unlink|unfollow|unpublish|abmeld|auslogg|lösch|loesch|entfern|supprim|d[eé]connex|\
        d[eé]connect|elimin|borrar|exclu[ií]r|apagar|uitlog|afmeld|verwijder|wyloguj|usuń|выйти|выход|удал";
    let words = "(log|sign) (me )?(out|off)|(end|close|kill|leave) (my )?(session|account)|sessions? end|\
        cerrar sesi[oó]n|logga ut|del|rm|drop|wipe|clear|reset|cancel|ban|exit|quit|sair|salir|esci|[×✕✖❌]";
    let pattern = format!("{anywhere}|(^| )({beginnings})|(^| )({words})( |$)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Why the crawl must not use `control`, if it must not.
pub(super) fn objection(control: &Control, options: &Options) -> Option<Reason> {
    let place = control
        .url()
        .map(|url| url[url::Position::BeforePath..].to_owned())
        .unwrap_or_default();
    let place = percent_decode_str(&place).decode_utf8_lossy();
    let is_avoided = |pattern: &Regex| pattern.is_match(&place) || pattern.is_match(&control.label);
    // The folder that the user named, such as `/clear-skies/`, says nothing of any one link in it.
    let folder = options.url.join(".").unwrap_or(options.url.clone());
    let folder = percent_decode_str(folder.path()).decode_utf8_lossy();
    let own_place = place.strip_prefix(&*folder).unwrap_or(&place);
    if control.opens_elsewhere
        || control
            .url()
            .is_some_and(|url| !is_within(&url, &options.url))
    {
        Some(Reason::Elsewhere)
    } else if control.is_marked_unsafe
        || [own_place, &control.label, &control.hints]
            .into_iter()
            .any(sounds_unsafe)
    {
        Some(Reason::Unsafe)
    } else if options.avoid.iter().any(is_avoided) {
        Some(Reason::Avoided)
    } else {
        match control.kind {
            Kind::Button if !options.presses_buttons => Some(Reason::Button),
            Kind::Form if !options.submits_forms => Some(Reason::Form),
            _ => None,
        }
    }
}

/// Whether `url` has the origin of `start`. For a file, that is its folder.
pub(super) fn is_within(url: &Url, start: &Url) -> bool {
    if start.scheme() != "file" {
        return url.origin() == start.origin();
    }
    let folder = start.join(".");
    url.scheme() == "file" && folder.is_ok_and(|folder| url.path().starts_with(folder.path()))
}

fn sounds_unsafe(text: &str) -> bool {
    // `logOut`, `log_out` and `Log out` all become `log out`.
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\p{Lu}?\p{Ll}+|\p{L}+|[^\p{L}\p{ASCII}\s]").expect("the pattern is valid")
    });
    let words = WORD
        .find_iter(text)
        .map(|word| word.as_str().to_lowercase())
        .join(" ");
    UNSAFE_WORDS.is_match(&words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signing_out_and_deleting_are_told_from_what_only_sounds_like_them() {
        for text in [
            "/users/sign_out",
            "LOG OUT",
            "doLogOff",
            "/posts/3/delete/",
            "?action=del&id=3",
            "deletelink",
            "fa fa-trash",
            "Remove from cart",
            "Se déconnecter",
            "Konto löschen",
            "ログアウトする",
            "×",
        ] {
            assert!(sounds_unsafe(text), "{text}");
        }
        for text in [
            "/catalog/outdoor",
            "Design outline",
            "Delivery",
            "Models",
            "dropdown-item clearfix",
            "Sign in",
        ] {
            assert!(!sounds_unsafe(text), "{text}");
        }
    }
}
