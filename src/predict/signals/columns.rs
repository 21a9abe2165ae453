//! What one family of signals says of every file.

use super::Signal;

/// Values by signal and by a file's index. The snapshot's files come first, and then any that the
/// task is expected to create. Whatever was not set is 0.
#[derive(Default)]
pub struct Columns {
    file_count: usize,
    columns: Vec<Option<Column>>,
}

pub enum Column {
    /// A signal of the task, which is the same for every file.
    Same(f32),
    Each(Vec<f32>),
}

impl Columns {
    pub fn new(file_count: usize) -> Self {
        let columns = Signal::ALL.iter().map(|_| None).collect();
        Self {
            file_count,
            columns,
        }
    }

    pub fn set_same(&mut self, signal: Signal, value: f32) {
        self.columns[signal as usize] = Some(Column::Same(value));
    }

    pub fn set_each(&mut self, signal: Signal, values: impl IntoIterator<Item = f32>) {
        self.columns[signal as usize] = Some(Column::Each(values.into_iter().collect()));
    }

    /// The values of a signal that differs from file to file.
    pub fn each(&mut self, signal: Signal) -> &mut [f32] {
        let zeros = || Column::Each(vec![0.0; self.file_count]);
        match self.columns[signal as usize].get_or_insert_with(zeros) {
            Column::Each(values) => values,
            Column::Same(_) => unreachable!("{signal:?} is a signal of the task"),
        }
    }

    /// Keeps the greater of `value` and what the file has.
    pub fn raise(&mut self, signal: Signal, index: usize, value: f32) {
        let own = &mut self.each(signal)[index];
        *own = own.max(value);
    }

    pub fn get(&self, signal: Signal) -> Option<&Column> {
        self.columns.get(signal as usize)?.as_ref()
    }

    pub fn value(&self, signal: Signal, index: usize) -> f32 {
        self.get(signal).map_or(0.0, |column| column.value(index))
    }
}

impl Column {
    pub fn value(&self, index: usize) -> f32 {
        match self {
            Self::Same(value) => *value,
            Self::Each(values) => values.get(index).copied().unwrap_or(0.0),
        }
    }
}

/// The columns of all families side by side.
pub struct Table<'a>(Vec<&'a Column>);

impl<'a> Table<'a> {
    pub fn join(families: &[&'a Columns]) -> Self {
        let column = |&signal: &Signal| {
            let mut given = families.iter().filter_map(|family| family.get(signal));
            let column = given.next().unwrap_or(&Column::Same(0.0));
            assert!(given.next().is_none(), "two families give {signal:?}");
            column
        };
        Self(Signal::ALL.iter().map(column).collect())
    }

    pub fn column(&self, signal: Signal) -> &'a Column {
        self.0[signal as usize]
    }

    pub fn row(&self, index: usize) -> super::Row {
        super::Row(std::array::from_fn(|signal| self.0[signal].value(index)))
    }
}
