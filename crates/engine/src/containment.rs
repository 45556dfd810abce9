//! Whether the sandbox that this machine gives is enough, and what to say if it is not.

use judge_model::{Error, ErrorKind, Result};
use judge_sandbox::{Exposure, Layer, Layers, Sandbox};

use crate::config::SandboxMode;

/// The weakest sandbox whose stored results still count.
#[derive(Clone, Copy, Debug)]
pub enum MinSandbox {
    /// One with at least these layers.
    Layers(Layers),
    /// Any that keeps programs in.
    Contained,
    /// One at level `full`.
    Full,
}

impl Default for MinSandbox {
    fn default() -> Self {
        Self::Layers(Layers::default())
    }
}

impl MinSandbox {
    /// Whether a result counts that was made at this level, with the layers of these ids.
    /// The first release stored only the level, so its `partial` may have had any layers.
    pub fn admits(self, level: &str, ids: &[String]) -> bool {
        let was_in_force = |layer: &Layer| ids.iter().any(|id| id == layer.id());
        let had = Layers::from_iter(Layer::ALL.into_iter().filter(was_in_force));
        match self {
            _ if level == "full" => true,
            Self::Full => false,
            Self::Contained => had.exposures().is_empty(),
            Self::Layers(wanted) => Layer::ALL.into_iter().all(|it| had.has(it) || !wanted.has(it)),
        }
    }
}

/// `full`, `partial` or `none`.
pub(crate) fn level(sandbox: &Sandbox) -> &'static str {
    if sandbox.layers() == Layers::default() {
        "none"
    } else if sandbox.refusals().is_empty() {
        "full"
    } else {
        "partial"
    }
}

/// Fails if the sandbox is too weak for the mode.
pub(crate) fn check(sandbox: &Sandbox, mode: SandboxMode) -> Result<()> {
    let Some(shortfall) = shortfall(sandbox) else { return Ok(()) };
    match mode {
        SandboxMode::Require => {
            let message = format!("the full sandbox is required, but {shortfall}");
            Err(Error::new(ErrorKind::BadConfig, message))
        }
        SandboxMode::Auto if !sandbox.layers().exposures().is_empty() => {
            Err(Error::new(ErrorKind::OpenSandbox, shortfall))
        }
        _ => Ok(()),
    }
}

/// What the host refused, what programs could do as a result, and how to get it.
pub(crate) fn shortfall(sandbox: &Sandbox) -> Option<String> {
    if sandbox.refusals().is_empty() {
        return None;
    }
    let causes = sandbox.refusals().iter().map(|it| format!("{}: {}", it.layer, it.cause));
    let causes = Vec::from_iter(causes).join("; ");
    let state = format!("the sandbox level is `{}` on this machine ({causes})", level(sandbox));
    let Some(risk) = risk(sandbox.layers()) else {
        return Some(format!("{state}; see `judge doctor`"));
    };
    let remedies = sandbox.refusals().iter().map(|it| remedy(it.layer));
    Some(format!("{state}, so {risk}. {}", Vec::from_iter(remedies).join(" ")))
}

/// What programs could do under these layers, unless the layers keep them in.
pub fn risk(layers: Layers) -> Option<String> {
    let words = |exposure| match exposure {
        Exposure::Files => {
            "read and change this user's files, including the tests' answers, other people's \
             submissions and a server's tokens"
        }
        Exposure::Network => "reach the network",
        Exposure::HiddenMemory => "hide memory from their limit",
    };
    let acts = Vec::from_iter(layers.exposures().into_iter().map(words));
    (!acts.is_empty()).then(|| format!("programs could {}", acts.join(", and ")))
}

/// How to get a layer that the host refuses.
pub fn remedy(layer: Layer) -> &'static str {
    match layer {
        Layer::Namespaces => {
            "Namespaces need Linux 5.14 and a `user.max_user_namespaces` above 0; on Ubuntu 24.04, \
             also `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
        }
        Layer::Landlock => {
            "Landlock needs Linux 5.13 with `landlock` among the `lsm=` boot options; in a \
             container, also Docker 23 or later."
        }
        Layer::Seccomp => {
            "Seccomp needs an x86-64, AArch64 or RISC-V kernel built with CONFIG_SECCOMP_FILTER."
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_counts_only_if_its_sandbox_was_strong_enough() {
        let docker = MinSandbox::Layers(Layers::from_iter([Layer::Landlock, Layer::Seccomp]));
        let demands = [MinSandbox::default(), docker, MinSandbox::Contained, MinSandbox::Full];
        for (level, ids, expected) in [
            ("full", "", [true, true, true, true]),
            ("partial", "landlock seccomp", [true, true, true, false]),
            ("partial", "namespaces seccomp", [true, false, true, false]),
            ("partial", "namespaces landlock", [true, false, false, false]),
            ("partial", "seccomp", [true, false, false, false]),
            ("partial", "", [true, false, false, false]),
            ("none", "", [true, false, false, false]),
        ] {
            let ids = Vec::from_iter(ids.split_whitespace().map(str::to_owned));
            assert_eq!(demands.map(|it| it.admits(level, &ids)), expected, "{level} {ids:?}");
        }
    }
}
