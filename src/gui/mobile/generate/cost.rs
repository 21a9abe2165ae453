//! The paper's cost of a suite: α × tests + β × steps.

use std::{fmt, str::FromStr};

use serde::{Serialize, Serializer};

use crate::gui::mobile::walk::Test;

/// Counted in thousandths, so that sums and comparisons are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cost(pub(super) u64);

impl Cost {
    pub const ZERO: Self = Self(0);
    const ONE: Self = Self(1000);

    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::ONE.0 as f64
    }
}

impl FromStr for Cost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text
            .parse::<f64>()
            .ok()
            .filter(|it| (0.0..=1e6).contains(it));
        let thousandths = number
            .map(|it| it * Self::ONE.0 as f64)
            .filter(|it| (it - it.round()).abs() < 1e-4);
        let cost = thousandths.map(|it| Self(it.round() as u64));
        cost.ok_or("expected a number from 0 to 1000000, with at most three decimals")
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_f64().fmt(f)
    }
}

impl Serialize for Cost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(Self::ONE.0) {
            serializer.serialize_u64(self.0 / Self::ONE.0)
        } else {
            serializer.serialize_f64(self.to_f64())
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Prices {
    /// α
    pub test: Cost,
    /// β
    pub step: Cost,
}

impl Default for Prices {
    fn default() -> Self {
        Self {
            test: Cost::ONE,
            step: Cost::ONE,
        }
    }
}

impl Prices {
    pub fn total(self, tests: usize, steps: usize) -> Cost {
        Cost(self.test.0 * tests as u64 + self.step.0 * steps as u64)
    }

    pub fn of(self, tests: &[Test]) -> Cost {
        self.total(tests.len(), tests.iter().map(Vec::len).sum())
    }
}
