//! The commands of Selenium IDE, by what they do.

use crate::gui::locators::run::Purpose;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Open,
    Pause,
    Script,
    AsyncScript,
    /// It changes nothing that a test can see.
    Nothing,
    Window(WindowAction),
    Flow(Flow),
    Store(Stored),
    /// Answers the dialog that is open.
    Answer(Answer),
    /// Says how the next dialog is to be answered.
    PlanAnswer(Answer),
    /// Acts on the element that the target names.
    Use(Gesture),
    /// Chooses, or lets go of, an option of the list that the target names.
    Choose {
        is_chosen: bool,
    },
    DragAndDrop,
    Expect(Expectation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WindowAction {
    SetSize,
    Select,
    SelectFrame,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    If,
    ElseIf,
    Else,
    While,
    Times,
    ForEach,
    End,
    Do,
    RepeatIf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    Text,
    Json,
    Title,
    WindowHandle,
    Count,
    Attribute,
    Property(Reading),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Accept,
    Dismiss,
    /// Types the command's target, and accepts.
    Type,
}

/// A gesture of the mouse takes place at the offset in the command's value, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    Click,
    ClickAt,
    DoubleClick,
    MouseMove,
    MouseOut,
    MouseDown,
    MouseUp,
    Type,
    SendKeys,
    EditContent,
    Check(bool),
    Submit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expectation {
    pub reading: Reading,
    /// False for a command with `Not` in its name.
    pub is_so: bool,
    pub manner: Manner,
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
        Some(match name {
            "open" => Self::Open,
            "pause" => Self::Pause,
            "runScript" | "executeScript" => Self::Script,
            "executeAsyncScript" => Self::AsyncScript,
            "echo" | "setSpeed" | "debugger" => Self::Nothing,

            "setWindowSize" => Self::Window(WindowAction::SetSize),
            "selectWindow" => Self::Window(WindowAction::Select),
            "selectFrame" => Self::Window(WindowAction::SelectFrame),
            "close" => Self::Window(WindowAction::Close),

            "if" => Self::Flow(Flow::If),
            "elseIf" => Self::Flow(Flow::ElseIf),
            "else" => Self::Flow(Flow::Else),
            "while" => Self::Flow(Flow::While),
            "times" => Self::Flow(Flow::Times),
            "forEach" => Self::Flow(Flow::ForEach),
            "end" => Self::Flow(Flow::End),
            "do" => Self::Flow(Flow::Do),
            "repeatIf" => Self::Flow(Flow::RepeatIf),

            "store" => Self::Store(Stored::Text),
            "storeJson" => Self::Store(Stored::Json),
            "storeTitle" => Self::Store(Stored::Title),
            "storeWindowHandle" => Self::Store(Stored::WindowHandle),
            "storeXpathCount" | "storeElementCount" => Self::Store(Stored::Count),
            "storeAttribute" => Self::Store(Stored::Attribute),
            "storeText" => Self::Store(Stored::Property(Reading::Text)),
            "storeValue" => Self::Store(Stored::Property(Reading::Value)),

            "acceptAlert" | "acceptConfirmation" | "webdriverChooseOkOnVisibleConfirmation" => {
                Self::Answer(Answer::Accept)
            }
            "dismissConfirmation"
            | "dismissPrompt"
            | "webdriverChooseCancelOnVisibleConfirmation"
            | "webdriverChooseCancelOnVisiblePrompt" => Self::Answer(Answer::Dismiss),
            "answerPrompt" | "webdriverAnswerOnVisiblePrompt" => Self::Answer(Answer::Type),
            "chooseOkOnNextConfirmation" => Self::PlanAnswer(Answer::Accept),
            "chooseCancelOnNextConfirmation" | "chooseCancelOnNextPrompt" => {
                Self::PlanAnswer(Answer::Dismiss)
            }
            "answerOnNextPrompt" => Self::PlanAnswer(Answer::Type),

            "click" => Self::Use(Gesture::Click),
            "clickAt" => Self::Use(Gesture::ClickAt),
            "doubleClick" | "doubleClickAt" => Self::Use(Gesture::DoubleClick),
            "mouseOver" | "mouseMoveAt" => Self::Use(Gesture::MouseMove),
            "mouseOut" => Self::Use(Gesture::MouseOut),
            "mouseDown" | "mouseDownAt" => Self::Use(Gesture::MouseDown),
            "mouseUp" | "mouseUpAt" => Self::Use(Gesture::MouseUp),
            "type" => Self::Use(Gesture::Type),
            "sendKeys" => Self::Use(Gesture::SendKeys),
            "editContent" => Self::Use(Gesture::EditContent),
            "check" => Self::Use(Gesture::Check(true)),
            "uncheck" => Self::Use(Gesture::Check(false)),
            "submit" => Self::Use(Gesture::Submit),
            "select" | "addSelection" => Self::Choose { is_chosen: true },
            "removeSelection" => Self::Choose { is_chosen: false },
            "dragAndDropToObject" => Self::DragAndDrop,
            _ => Self::Expect(Expectation::named(name)?),
        })
    }

    /// Whether the command's target, or its value, is JavaScript.
    pub fn takes_script(self) -> bool {
        matches!(
            self,
            Self::Script | Self::AsyncScript | Self::Flow(_) | Self::Store(Stored::Json)
        )
    }
}

impl Expectation {
    fn named(name: &str) -> Option<Self> {
        let manners = [
            ("assert", Manner::Assert),
            ("verify", Manner::Verify),
            ("waitFor", Manner::WaitFor),
        ];
        let (rest, manner) = manners
            .into_iter()
            .find_map(|(prefix, manner)| Some((name.strip_prefix(prefix)?, manner)))?;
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
        Some(Self {
            reading,
            is_so: !rest.contains("Not"),
            manner,
        })
    }
}

impl Gesture {
    pub fn purpose(self) -> Purpose {
        match self {
            Self::Type | Self::EditContent => Purpose::Type,
            Self::Check(_) => Purpose::Toggle,
            _ => Purpose::Act,
        }
    }

    /// Whether the command's value is something that a user would type.
    pub fn types(self) -> bool {
        matches!(self, Self::Type | Self::SendKeys | Self::EditContent)
    }
}
