//! A table as a course platform or a spreadsheet saved it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use judge_model::{Data, Error, Explain, Result, Text, text};

const SEPARATORS: &[u8] = b",;\t|:";
const MAX_MIB: u64 = 64;
/// How far down the header is looked for.
const MAX_TITLE_ROWS: usize = 20;

pub(super) type Cells = Vec<String>;

pub(super) struct Sheet {
    pub path: PathBuf,
    pub header: Cells,
    /// Those that are not empty, each with its line.
    pub rows: Vec<(u64, Cells)>,
    separator: u8,
    has_mark: bool,
}

impl Sheet {
    /// `is_header` is given a row and the one below it. `expected` says what would make a header.
    pub fn read(
        path: &Path,
        saved_as: Text,
        is_header: impl Fn(&[String], &[String]) -> bool,
        expected: &str,
    ) -> Result<Self> {
        let data = Data::File(path.to_owned());
        if data.size()? > MAX_MIB << 20 {
            return Err(Error::at(path, format!("a table may have at most {MAX_MIB} MiB")));
        }
        let start = data.head(4)?;
        if matches!(&start[..], b"PK\x03\x04" | b"\xd0\xcf\x11\xe0") {
            return Err(Error::at(path, "is a workbook or a zip; save the table as CSV"));
        }
        let saved_as = if saved_as == Text::Exact { Text::Mended } else { saved_as };
        let contents = String::from_utf8(saved_as.read(&data)?).map_err(|_| {
            Error::at(
                path,
                "is not UTF-8; save it as CSV UTF-8, or give --encoding windows-1252 or the like",
            )
        })?;
        for &separator in SEPARATORS {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(separator).has_headers(false).flexible(true);
            let mut rows = Vec::new();
            for record in reader.from_reader(contents.as_bytes()).records() {
                let record = record.at(path)?;
                let line = record.position().map_or(0, csv::Position::line);
                if record.iter().any(|cell| !cell.trim().is_empty()) {
                    rows.push((line, Cells::from_iter(record.iter().map(str::to_owned))));
                }
            }
            let below = |at: usize| rows.get(at + 1).map_or(&[][..], |(_, cells)| cells);
            let mut top = 0..rows.len().min(MAX_TITLE_ROWS);
            if let Some(at) = top.find(|&at| is_header(&rows[at].1, below(at))) {
                let header = rows.drain(..=at).next_back().unwrap_or_default().1;
                let has_mark = matches!(
                    start[..],
                    [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]
                );
                return Ok(Self { path: path.to_owned(), header, rows, separator, has_mark });
            }
        }
        Err(Error::at(path, format!("has no header with {expected}")))
    }

    pub fn column(&self, names: &[&str]) -> Option<usize> {
        column(&self.header, names)
    }

    pub fn error(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, line, cause)
    }

    /// The importers want the header first, so a title is left out.
    pub fn write(&self, rows: &[Cells], with_mark: bool, to: &mut impl Write) -> io::Result<()> {
        write!(to, "{}", if with_mark || self.has_mark { "\u{feff}" } else { "" })?;
        let mut table =
            csv::WriterBuilder::new().delimiter(self.separator).flexible(true).from_writer(to);
        [&self.header].into_iter().chain(rows).try_for_each(|row| table.write_record(row))?;
        table.flush()
    }
}

/// That of the first of the names that the header has.
pub(super) fn column(header: &[String], names: &[&str]) -> Option<usize> {
    names.iter().find_map(|name| header.iter().position(|cell| text::alike(cell, name)))
}

/// Empty where the row or the table has no such column.
pub(super) fn cell(cells: &[String], column: impl Into<Option<usize>>) -> &str {
    column.into().and_then(|column| cells.get(column)).map_or("", |cell| cell.trim())
}

/// With a decimal point or comma. Of both, as in `1,000.00`, the last is the decimal one.
pub(super) fn number(cell: &str) -> Option<f64> {
    let (whole, fraction) = cell.rsplit_once(['.', ',']).unwrap_or((cell, ""));
    let is_grouped = cell.contains('.') && cell.contains(',');
    let whole = if is_grouped { whole.replace(['.', ','], "") } else { whole.to_owned() };
    format!("{whole}.{fraction}").parse().ok().filter(|number: &f64| number.is_finite())
}
