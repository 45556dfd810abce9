//! The layers by name, and what each set of them leaves open.

use std::fmt;

use crate::Layers;

/// One of the [`Layers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    /// See [`Layers::namespaces`].
    Namespaces,
    /// See [`Layers::landlock`].
    Landlock,
    /// See [`Layers::seccomp`].
    Seccomp,
}

/// A layer that the host does not allow.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// The layer.
    pub layer: Layer,
    /// The step that failed, and the kernel's answer.
    pub cause: String,
}

/// Something that programs can do because layers are missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    /// They can read and write the user's files, and read other processes' environments.
    Files,
    /// They can reach the network.
    Network,
    /// They can hold memory that is not measured.
    HiddenMemory,
}

impl Layer {
    /// Every layer.
    pub const ALL: [Self; 3] = [Self::Namespaces, Self::Landlock, Self::Seccomp];

    /// Its name in reports.
    pub fn id(self) -> &'static str {
        match self {
            Self::Namespaces => "namespaces",
            Self::Landlock => "landlock",
            Self::Seccomp => "seccomp",
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Landlock { "Landlock" } else { self.id() })
    }
}

impl Layers {
    /// Whether this layer is among them.
    pub fn has(self, layer: Layer) -> bool {
        match layer {
            Layer::Namespaces => self.namespaces,
            Layer::Landlock => self.landlock,
            Layer::Seccomp => self.seccomp,
        }
    }

    /// What programs can do under these layers alone.
    pub fn exposures(self) -> Vec<Exposure> {
        let mut exposures = Vec::new();
        if !self.namespaces && !self.landlock {
            exposures.push(Exposure::Files);
        }
        // Landlock stops TCP at most.
        if !self.namespaces && !self.seccomp {
            exposures.push(Exposure::Network);
        }
        if !self.seccomp {
            exposures.push(Exposure::HiddenMemory);
        }
        exposures
    }
}

impl FromIterator<Layer> for Layers {
    fn from_iter<T: IntoIterator<Item = Layer>>(layers: T) -> Self {
        let layers = Vec::from_iter(layers);
        Self {
            namespaces: layers.contains(&Layer::Namespaces),
            landlock: layers.contains(&Layer::Landlock),
            seccomp: layers.contains(&Layer::Seccomp),
        }
    }
}
