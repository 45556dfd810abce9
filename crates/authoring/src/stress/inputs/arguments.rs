//! A generator's arguments: where its seed and its sizes go.

pub(super) const SEED: &str = "{seed}";
pub(super) const SIZE: &str = "{size}";

/// Splits `100`, `n=100` or `--n=1e5` into what comes before the number, and the number.
fn number(argument: &str) -> Option<(&str, u64)> {
    let (name, digits) = argument.split_at(argument.rfind('=').map_or(0, |equals| equals + 1));
    // `07` is a label or a seed.
    if digits.starts_with('0') {
        return None;
    }
    let value = match digits.split_once('e') {
        Some((mantissa, exponent)) => mantissa
            .parse::<u64>()
            .ok()?
            .checked_mul(10_u64.checked_pow(exponent.parse().ok()?)?)?,
        None => digits.parse().ok()?,
    };
    Some((name, value))
}

/// The numbers that may be sizes, with their places.
pub(super) fn sizes(args: &[String]) -> Vec<(usize, u64)> {
    let numbers =
        args.iter().enumerate().filter_map(|(place, argument)| Some((place, number(argument)?)));
    let sizes = numbers.filter(|(_, (name, value))| *value > 1 && !name.contains("seed"));
    sizes.map(|(place, (_, value))| (place, value)).collect()
}

/// The arguments with each size that `chosen` picks, by place and value, lowered to at most `cap`.
pub(super) fn capped(
    args: &[String],
    cap: u64,
    chosen: impl Fn(usize, u64) -> bool,
) -> Vec<String> {
    let mut capped = args.to_vec();
    for (place, value) in sizes(args) {
        if let Some((name, _)) =
            number(&args[place]).filter(|_| value > cap && chosen(place, value))
        {
            capped[place] = format!("{name}{cap}");
        }
    }
    capped
}

pub(super) fn mentions(args: &[String], placeholder: &str) -> bool {
    args.iter().any(|argument| argument.contains(placeholder))
}

pub(super) fn filled(args: &[String], placeholder: &str, value: u64) -> Vec<String> {
    let value = value.to_string();
    args.iter().map(|argument| argument.replace(placeholder, &value)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_sizes_are_capped() {
        let args =
            ["tree", "100", "-n=1e5", "--seed=77", "{seed}", "3", "-50", "0.75"].map(String::from);
        let capped = super::capped(&args, 5, |_, _| true);
        assert_eq!(capped, ["tree", "5", "-n=5", "--seed=77", "{seed}", "3", "-50", "0.75"]);
    }
}
