//! A table as a course platform or a spreadsheet saved it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use judge_model::{Data, Error, Explain, Remedy, Result, Text, text};

const SEPARATORS: &[u8] = b",;\t|:";
const MAX_MIB: u64 = 64;
// A cell takes tens of bytes in memory, and as little as one in the file.
const MAX_ROW_MIB: u64 = 4;
const MAX_ROWS: usize = 200_000;
const MAX_CELLS: usize = 2_000_000;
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
    pub(super) fn read(
        path: &Path,
        saved_as: Text,
        is_header: impl Fn(&[String], &[String]) -> bool,
        expected: &str,
    ) -> Result<Self> {
        // A pipe or a device has no size to go by, and can be read only once.
        let bytes = Data::File(path.to_owned()).head((MAX_MIB << 20) + 1)?;
        if bytes.len() as u64 > MAX_MIB << 20 {
            return Err(Error::at(path, format!("a table may have at most {MAX_MIB} MiB")));
        }
        let data = Data::Bytes(bytes.into());
        let start = data.head(4)?;
        if matches!(&start[..], b"PK\x03\x04" | b"\xd0\xcf\x11\xe0") {
            return Err(Error::at(path, "is a workbook or a zip; save the table as CSV"));
        }
        let saved_as = if saved_as == Text::Exact { Text::Normalized } else { saved_as };
        let contents = String::from_utf8(saved_as.read(&data).at(path)?)
            .map_err(|_| Error::at(path, "is not UTF-8").with_remedy(Remedy::NameEncoding))?;
        drop(data);
        let has_mark =
            matches!(start[..], [0xef, 0xbb, 0xbf, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
        let mut first_error = None;
        for &separator in SEPARATORS {
            // The wrong separator can make one huge row of a sound table.
            let top = match read_rows(path, &contents, separator, MAX_TITLE_ROWS + 1) {
                Ok(top) => top,
                Err(error) => {
                    first_error.get_or_insert(error);
                    continue;
                }
            };
            let below = |at: usize| top.get(at + 1).map_or(&[][..], |(_, cells)| cells);
            let mut candidates = 0..top.len().min(MAX_TITLE_ROWS);
            if let Some(at) = candidates.find(|&at| is_header(&top[at].1, below(at))) {
                drop(top);
                let mut rows = read_rows(path, &contents, separator, usize::MAX)?;
                let header = rows.drain(..=at).next_back().unwrap_or_default().1;
                return Ok(Self { path: path.to_owned(), header, rows, separator, has_mark });
            }
        }
        Err(first_error
            .unwrap_or_else(|| Error::at(path, format!("has no header with {expected}"))))
    }

    pub(super) fn column(&self, names: &[&str]) -> Option<usize> {
        column(&self.header, names)
    }

    pub(super) fn error(&self, line: u64, cause: impl std::fmt::Display) -> Error {
        Error::at_line(&self.path, line, cause)
    }

    /// Writes rows, of which the first is a header, as this table was saved. `separators` are those
    /// that the importer knows, its default first.
    pub(super) fn write(
        &self,
        rows: &[Cells],
        separators: &[u8],
        with_mark: bool,
        to: &mut impl Write,
    ) -> io::Result<()> {
        write!(to, "{}", if with_mark || self.has_mark { "\u{feff}" } else { "" })?;
        let separator =
            if separators.contains(&self.separator) { self.separator } else { separators[0] };
        let mut table =
            csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(to);
        rows.iter().try_for_each(|row| table.write_record(row))?;
        table.flush()
    }
}

/// The first `count` rows that are not empty, each with its line.
fn read_rows(
    path: &Path,
    contents: &str,
    separator: u8,
    count: usize,
) -> Result<Vec<(u64, Cells)>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(contents.as_bytes().take(0));
    let (mut record, mut rows, mut cells) = (csv::ByteRecord::new(), Vec::new(), 0);
    while rows.len() < count {
        let start = reader.position().clone();
        // The reader takes in a whole row before it returns, so it is given little more than one may have.
        reader.get_mut().set_limit((MAX_ROW_MIB << 20) + 1);
        let has_row = reader.read_byte_record(&mut record).at(path)?;
        let refuse = |cause: String| Err(Error::at_line(path, start.line(), cause));
        if reader.position().byte() - start.byte() > MAX_ROW_MIB << 20 {
            return refuse(format!("a row may have at most {MAX_ROW_MIB} MiB"));
        }
        if !has_row {
            break;
        }
        let texts = || record.iter().map(String::from_utf8_lossy);
        if texts().all(|cell| cell.trim().is_empty()) {
            continue;
        }
        cells += record.len();
        if cells > MAX_CELLS || rows.len() == MAX_ROWS {
            return refuse(format!(
                "a table may have at most {MAX_ROWS} rows and {MAX_CELLS} cells"
            ));
        }
        rows.push((start.line(), texts().map(String::from).collect()));
    }
    Ok(rows)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &Path) -> Result<usize> {
        let is_header = |row: &[String], _: &[String]| row[0] == "id";
        Sheet::read(path, Text::Normalized, is_header, "`id`").map(|sheet| sheet.rows.len())
    }

    #[test]
    fn a_table_is_read_up_to_each_limit_and_refused_past_it() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read_body = |body: String| {
            std::fs::write(file.path(), format!("id,name\n{body}")).unwrap();
            read(file.path()).map_err(|error| error.to_string())
        };
        let long_row = |bytes: usize| format!("1,{}\n2,b\n", "a".repeat(bytes - 3));
        assert_eq!(read_body(long_row(4 << 20)), Ok(2));
        assert_eq!(read_body("1\n".repeat(MAX_ROWS - 1)), Ok(MAX_ROWS - 1));
        for (body, cause) in [
            (long_row((4 << 20) + 1), ":2: a row may have at most 4 MiB"),
            ("1\n".repeat(MAX_ROWS), ":200001: a table may have at most 200000 rows"),
            (format!("1{}\n", ",".repeat(MAX_CELLS)), "2000000 cells"),
        ] {
            let error = read_body(body).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn reading_stops_at_the_limit_where_a_file_tells_no_size() {
        let error = read(Path::new("/dev/zero")).unwrap_err().to_string();
        assert_eq!(error, "/dev/zero: a table may have at most 64 MiB");
    }
}
