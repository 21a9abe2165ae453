//! Every name that one file defines or uses, which is all that the search for breaks reads of it.
//!
//! `code` walks Ruby and templates, and hands each call to the modules that know a vocabulary:
//! `macros` for the body of a class, `records` for Active Record, `database` for schemas and
//! migrations, `pages` for views, locale keys and paths, and `testing` for factories and steps.
//! `data` reads the files that are not Ruby.

mod code;
mod data;
mod database;
mod key;
mod macros;
mod pages;
mod receiver;
mod records;
mod signature;
mod testing;
mod writer;

use serde::{Deserialize, Serialize};

pub use self::{
    key::{Key, hash},
    receiver::Receiver,
    signature::{Arguments, Signature},
};
use super::{
    Name,
    packed::Packed,
    ruby::Ruby,
    template::{self, Language},
};
use crate::base::text::with_line_feeds;

/// Stands for a part of a name that is computed.
pub const COMPUTED: char = '*';

/// How to read a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Ruby,
    /// Ruby that may also define and use factories, fixtures, shared examples and steps.
    TestRuby,
    /// The same, in a file of RSpec or Minitest.
    Examples,
    /// Ruby that may also change the database: `schema.rb` or a migration.
    DatabaseRuby,
    Erb,
    Haml,
    Slim,
    Gherkin,
    Locale,
    Fixtures,
    /// `structure.sql`.
    Sql,
    /// `Gemfile` or `Gemfile.lock`.
    Gems,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outline {
    /// The top level, then each class and module.
    pub scopes: Vec<Scope>,
    pub definitions: Vec<Definition>,
    /// Most files are only asked what they define, so these are unpacked on demand.
    pub uses: Packed<Vec<Use>>,
    /// The key of each use, once and in order.
    use_keys: Box<[Key]>,
    /// False if part of the file could not be read, so that it may define more than is listed.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    /// With the names of the scopes around it, such as `Admin::User`. Empty for the top level.
    pub name: Name,
    pub parent: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    pub key: Key,
    pub name: Name,
    /// What holds it: the class of a method, the table of a column, the factory of a trait or the
    /// language of a locale key. Empty if its name says all.
    pub owner: Name,
    pub what: Defined,
    pub scope: usize,
    pub line: u32,
    /// A hash of its text without its name, by which it is recognised after a rename.
    pub fingerprint: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Defined {
    /// The name of a class, a module or a constant is its full one.
    Class,
    Module,
    Constant,
    /// The owner inherits from the class of this name, as written.
    Superclass,
    /// The owner includes, extends or prepends the module of this name, as written.
    Mixin,
    Method(Method),
    /// The signature is that of its lambda, if it has one.
    Scope {
        signature: Option<Signature>,
    },
    /// What the owner's method of this name returns, or what its instance variable is given.
    Value(Receiver),
    Association {
        class: Option<Name>,
    },
    /// A name with [`COMPUTED`] parts, for which the owner may have a method.
    ComputedMethod,
    /// The owner defines `method_missing`.
    MethodMissing {
        is_singleton: bool,
    },
    /// A macro of unknown meaning, which may give the owner any method.
    UnknownMacro,
    /// A name that was handed to a macro, which may make methods from it.
    MacroArgument,
    /// A name among the options of a macro, which less often makes methods from it.
    MacroOption,
    /// An enum or one of its values.
    EnumValue,
    /// A name that views or tests may use bare: a local of a partial, a `helper_method` or a `let`.
    Local,
    /// `self.table_name =`. The name is [`COMPUTED`] if the table is.
    TableName,
    /// A schema has the table or column, or a migration adds it.
    Table,
    Column,
    /// A migration removes or renames the table or column.
    DroppedTable {
        renamed_to: Option<Name>,
    },
    DroppedColumn {
        renamed_to: Option<Name>,
    },
    LocaleKey {
        is_leaf: bool,
    },
    /// A YAML alias, which may bring any key below this one.
    LocaleAlias,
    Factory {
        parent: Option<Name>,
        class: Option<Name>,
    },
    Trait,
    Fixture,
    SharedExample,
    /// The name is the source of the pattern, and a regular expression has flags.
    Step {
        flags: Option<Name>,
    },
    Gem,
    /// The rest are defined by a file's path or by the routes, and so never appear in an outline.
    View,
    Partial,
    FixtureFile,
    Migration,
    Route,
    RoutePath,
    RoutedAction,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Method {
    pub is_singleton: bool,
    /// `None` for one that a macro such as `attr_reader` or `delegate` makes.
    pub signature: Option<Signature>,
    /// Whether it calls `super`, which shows that an ancestor has it too.
    pub calls_super: bool,
    /// Whether it hands all of its arguments to `new`.
    pub makes_instance: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Use {
    pub key: Key,
    pub name: Name,
    pub what: Used,
    pub scope: usize,
    pub line: u32,
    /// A hash of the use and the text of its line, which is the same in every version of the file.
    pub identity: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Used {
    /// The name is as written.
    Constant,
    /// A method, scope, association, column or route helper. A symbol that names one has no arguments.
    Call {
        receiver: Receiver,
        arguments: Option<Arguments>,
    },
    /// A column or association that a query, a form or a factory names, if the receiver is a record.
    Attribute {
        receiver: Receiver,
    },
    /// The class to which an association leads by its name alone. The name may be in the plural.
    AssociatedClass,
    Table,
    /// The table to which a foreign key leads. The name is in the singular.
    ReferencedTable,
    /// The table of a model that is defined or queried.
    Records {
        class: Name,
    },
    Column {
        table: Name,
    },
    /// `render "name"`, which is a partial in a view and a template in a controller.
    Render,
    Partial,
    Template,
    /// `layout: "name"`, which is a layout in a controller and a partial in a view.
    Layout,
    /// `render @posts`. The name is that of the variable.
    RenderedObject,
    /// A lazy key starts with a dot, and is completed by the file's path and the method around it.
    LocaleKey {
        method: Name,
    },
    /// A literal path that is requested.
    Path {
        verb: Name,
    },
    /// A request to the path of a route's helper.
    Request {
        verb: Name,
    },
    /// Without a controller, it is an action of the one that the file defines or tests.
    Action {
        controller: Option<Name>,
    },
    Factory,
    Trait {
        factory: Name,
    },
    /// The set is as written: `users` in a test, and `user` in another fixture.
    Fixture {
        set: Name,
    },
    /// A column or association that a fixture fills.
    FixtureField,
    FixtureFile,
    SharedExample,
    /// The name is the step's text.
    Step,
}

impl Outline {
    pub fn extract(format: Format, text: &str) -> Self {
        let text = &with_line_feeds(text);
        let mut writer = writer::Writer::new(text);
        let mut read_view = |language| {
            let template = template::split(language, text);
            code::read(&Ruby::parse(&template.ruby), format, &mut writer);
        };
        match format {
            Format::Erb => read_view(Language::Erb),
            Format::Haml => read_view(Language::Haml),
            Format::Slim => read_view(Language::Slim),
            Format::Ruby | Format::TestRuby | Format::DatabaseRuby => {
                code::read(&Ruby::parse(text), format, &mut writer);
            }
            Format::Examples => code::read(&Ruby::parse_examples(text), format, &mut writer),
            Format::Gherkin => data::read_feature(text, &mut writer),
            Format::Locale => data::read_locale(text, &mut writer),
            Format::Fixtures => data::read_fixtures(text, &mut writer),
            Format::Sql => data::read_structure(text, &mut writer),
            Format::Gems => data::read_gems(text, &mut writer),
        }
        writer.finish()
    }

    /// The same as [`Self::extract`], for Ruby or a view whose code has been parsed already.
    pub fn of_parsed(ruby: &Ruby, format: Format, text: &str) -> Self {
        let text = &with_line_feeds(text);
        let mut writer = writer::Writer::new(text);
        code::read(ruby, format, &mut writer);
        writer.finish()
    }

    /// The outline of a file whose content is not read.
    pub fn empty(is_whole: bool) -> Self {
        Self {
            is_whole,
            ..writer::Writer::new("").finish()
        }
    }

    /// The uses whose key `is_wanted`. Most files have none of a few keys, and are not unpacked.
    pub fn uses_where(&self, is_wanted: impl Fn(Key) -> bool) -> Vec<Use> {
        if !self.use_keys.iter().any(|&key| is_wanted(key)) {
            return Vec::new();
        }
        let mut uses = self.uses.read_once().into_owned();
        uses.retain(|used| is_wanted(used.key));
        uses
    }

    /// The names of `scope` and of the classes and modules around it, innermost first.
    pub fn nesting(&self, scope: usize) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(scope), |&inner| Some(self.scopes[inner].parent))
            .take_while(|&scope| scope != 0)
            .map(|scope| self.scopes[scope].name.as_str())
    }
}

impl Definition {
    pub fn new(name: &str, owner: &str, what: Defined, line: u32) -> Self {
        let key = match what {
            Defined::Step { .. } => Key::STEP,
            _ => Key::of(name),
        };
        Self {
            key,
            name: name.into(),
            owner: owner.into(),
            what,
            scope: 0,
            line,
            fingerprint: 0,
        }
    }

    /// Whether `name` is this one's, or fits the parts of it that are not computed.
    pub fn may_be_named(&self, name: &str) -> bool {
        let Some((start, rest)) = self.name.split_once(COMPUTED) else {
            return self.name == name;
        };
        let (middle, end) = rest.rsplit_once(COMPUTED).unwrap_or(("", rest));
        let inner = name
            .strip_prefix(start)
            .and_then(|rest| rest.strip_suffix(end));
        inner.is_some_and(|inner| middle.split(COMPUTED).all(|part| inner.contains(part)))
    }

    /// Whether nothing at all is known of its name.
    pub fn is_wholly_computed(&self) -> bool {
        self.name.chars().all(|letter| letter == COMPUTED)
    }
}

impl Use {
    pub fn new(name: &str, what: Used, line: u32, text_of_line: &str) -> Self {
        let key = match what {
            Used::Step => Key::STEP,
            Used::Path { .. } => Key::of_path(name),
            _ => Key::of(name),
        };
        Self {
            key,
            identity: key::hash(&(name, &what, text_of_line.trim())),
            name: name.into(),
            what,
            scope: 0,
            line,
        }
    }
}

/// The part of a constant's name after its last `::`.
pub fn last_segment(constant: &str) -> &str {
    constant.rsplit("::").next().unwrap_or(constant)
}

/// The column or association behind one of the methods that Active Record derives from it.
pub fn attribute_behind(method: &str) -> &str {
    const PREFIXES: [&str; 5] = [
        "find_by_",
        "saved_change_to_",
        "will_save_change_to_",
        "build_",
        "create_",
    ];
    const SUFFIXES: [&str; 4] = [
        "_previously_changed",
        "_before_last_save",
        "_changed",
        "_was",
    ];
    let name = method.trim_end_matches(['=', '?', '!']);
    let without_prefix = PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix));
    let without_suffix = || SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix));
    without_prefix.or_else(without_suffix).unwrap_or(name)
}
