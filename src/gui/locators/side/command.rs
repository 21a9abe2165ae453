//! The commands of Selenium IDE that taiti can run.

use crate::gui::locators::run::Purpose;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Open,
    SetWindowSize,
    SelectFrame,
    Pause,
    Store,
    StoreTitle,
    Script,
    AnswerDialog {
        accept: bool,
    },
    AnswerPrompt,
    /// It changes nothing that a test can see, or only prepares a later `webdriver` command.
    Nothing,
    /// On the element that the target names.
    Use(Gesture),
    StoreFrom(Reading),
    Expect {
        reading: Reading,
        is_so: bool,
        manner: Manner,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Click,
    DoubleClick,
    MouseOver,
    MouseOut,
    MouseDown,
    MouseUp,
    Type,
    SendKeys,
    EditContent,
    Select,
    Check(bool),
    Submit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Text,
    Value,
    SelectedLabel,
    Checked,
    Editable,
    Present,
    Visible,
    Title,
    Dialog,
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// A failure ends the test.
    Assert,
    /// The test goes on, and fails at its end.
    Verify,
    WaitFor,
}

impl Action {
    pub fn named(name: &str) -> Option<Self> {
        use Gesture::*;
        Some(match name {
            "open" => Self::Open,
            "setWindowSize" => Self::SetWindowSize,
            "selectFrame" => Self::SelectFrame,
            "pause" => Self::Pause,
            "store" => Self::Store,
            "storeTitle" => Self::StoreTitle,
            "storeText" => Self::StoreFrom(Reading::Text),
            "storeValue" => Self::StoreFrom(Reading::Value),
            "runScript" | "executeScript" => Self::Script,
            "acceptAlert" | "acceptConfirmation" | "webdriverChooseOkOnVisibleConfirmation" => {
                Self::AnswerDialog { accept: true }
            }
            "dismissConfirmation"
            | "dismissPrompt"
            | "webdriverChooseCancelOnVisibleConfirmation"
            | "webdriverChooseCancelOnVisiblePrompt" => Self::AnswerDialog { accept: false },
            "answerPrompt" | "webdriverAnswerOnVisiblePrompt" => Self::AnswerPrompt,
            "echo"
            | "setSpeed"
            | "close"
            | "answerOnNextPrompt"
            | "chooseOkOnNextConfirmation"
            | "chooseCancelOnNextConfirmation"
            | "chooseCancelOnNextPrompt" => Self::Nothing,
            "click" => Self::Use(Click),
            "doubleClick" => Self::Use(DoubleClick),
            "mouseOver" => Self::Use(MouseOver),
            "mouseOut" => Self::Use(MouseOut),
            "mouseDown" => Self::Use(MouseDown),
            "mouseUp" => Self::Use(MouseUp),
            "type" => Self::Use(Type),
            "sendKeys" => Self::Use(SendKeys),
            "editContent" => Self::Use(EditContent),
            "select" | "addSelection" => Self::Use(Select),
            "check" => Self::Use(Check(true)),
            "uncheck" => Self::Use(Check(false)),
            "submit" => Self::Use(Submit),
            _ => return Self::expectation(name),
        })
    }

    fn expectation(name: &str) -> Option<Self> {
        let manners = [
            ("assert", Manner::Assert),
            ("verify", Manner::Verify),
            ("waitFor", Manner::WaitFor),
        ];
        let (rest, manner) = manners
            .into_iter()
            .find_map(|(prefix, it)| Some((name.strip_prefix(prefix)?, it)))?;
        let reading = match rest.replacen("Not", "", 1).as_str() {
            "Text" => Reading::Text,
            "Value" | "SelectedValue" => Reading::Value,
            "SelectedLabel" => Reading::SelectedLabel,
            "Checked" => Reading::Checked,
            "Editable" | "ElementEditable" => Reading::Editable,
            "ElementPresent" => Reading::Present,
            "ElementVisible" => Reading::Visible,
            "Title" => Reading::Title,
            "Alert" | "Confirmation" | "Prompt" => Reading::Dialog,
            "" => Reading::Variable,
            _ => return None,
        };
        Some(Self::Expect {
            reading,
            is_so: !rest.contains("Not"),
            manner,
        })
    }

    /// Whether the command's value is something that a user would type.
    pub fn types(self) -> bool {
        matches!(
            self,
            Self::Use(Gesture::Type | Gesture::SendKeys | Gesture::EditContent)
        )
    }
}

impl Gesture {
    pub fn purpose(self) -> Purpose {
        match self {
            Self::Type | Self::EditContent => Purpose::Type,
            Self::Select => Purpose::Select,
            Self::Check(_) => Purpose::Toggle,
            _ => Purpose::Act,
        }
    }
}

/// The character by which WebDriver knows `${KEY_name}`.
pub fn key(name: &str) -> Option<char> {
    Some(match name {
        "BACKSPACE" | "BKSP" | "BACK_SPACE" => '\u{e003}',
        "TAB" => '\u{e004}',
        "ENTER" | "RETURN" => '\u{e007}',
        "SHIFT" => '\u{e008}',
        "CONTROL" | "CTRL" => '\u{e009}',
        "ALT" => '\u{e00a}',
        "ESC" | "ESCAPE" => '\u{e00c}',
        "SPACE" => '\u{e00d}',
        "PAGE_UP" | "PGUP" => '\u{e00e}',
        "PAGE_DOWN" | "PGDN" => '\u{e00f}',
        "END" => '\u{e010}',
        "HOME" => '\u{e011}',
        "LEFT" => '\u{e012}',
        "UP" => '\u{e013}',
        "RIGHT" => '\u{e014}',
        "DOWN" => '\u{e015}',
        "DELETE" | "DEL" => '\u{e017}',
        _ => return None,
    })
}

pub fn is_key(character: char) -> bool {
    ('\u{e000}'..='\u{e05d}').contains(&character)
}
