//! The script that a character belongs to.

use super::re2::library_class;
use crate::ops::lists::as_int64;
use crate::ops::reduce::{Side, search_sorted};
use crate::ops::shape::gather;
use crate::{DType, Expr, Result};

/// The ISO 15924 code of each script, in the order in which ICU numbers them.
const SCRIPTS: &str = "\
    Zyyy Zinh Arab Armn Beng Bopo Cher Copt Cyrl Dsrt Deva Ethi Geor Goth Grek Gujr Guru Hani \
    Hang Hebr Hira Knda Kana Khmr Laoo Latn Mlym Mong Mymr Ogam Ital Orya Runr Sinh Syrc Taml \
    Telu Thaa Thai Tibt Cans Yiii Tglg Hano Buhd Tagb Brai Cprt Limb Linb Osma Shaw Tale Ugar \
    Hrkt Bugi Glag Khar Sylo Talu Tfng Xpeo Bali Batk Blis Brah Cham Cirt Cyrs Egyd Egyh Egyp \
    Geok Hans Hant Hmng Hung Inds Java Kali Latf Latg Lepc Lina Mand Maya Mero Nkoo Orkh Perm \
    Phag Phnx Plrd Roro Sara Syre Syrj Syrn Teng Vaii Visp Xsux Zxxx Zzzz Cari Jpan Lana Lyci \
    Lydi Olck Rjng Saur Sgnw Sund Moon Mtei Armi Avst Cakm Kore Kthi Mani Phli Phlp Phlv Prti \
    Samr Tavt Zmth Zsym Bamu Lisu Nkgb Sarb Bass Dupl Elba Gran Kpel Loma Mend Merc Narb Nbat \
    Palm Sind Wara Afak Jurc Mroo Nshu Shrd Sora Takr Tang Wole Hluw Khoj Tirh Aghb Mahj Ahom \
    Hatr Modi Mult Pauc Sidd Adlm Bhks Marc Newa Osge Hanb Jamo Zsye Gonm Soyo Zanb Dogr Gong \
    Maka Medf Rohg Sogd Sogo Elym Hmnp Nand Wcho Chrs Diak Kits Yezi";

const UNKNOWN: i64 = 103;
const INVALID: i64 = -1;

/// ICU's number for the script of each code point, or -1 for what is not a code point.
pub fn unicode_script(x: &Expr) -> Result<Expr> {
    let mut ranges = Vec::new();
    for (number, script) in (0..).zip(SCRIPTS.split(' ')) {
        // Some codes, such as that of Japanese, are the script of no single character.
        if let Some(class) = library_class(&format!(r"\p{{sc={script}}}")) {
            ranges.extend(class.iter().map(|range| (range.start(), range.end(), number)));
        }
    }
    ranges.sort_unstable();
    let (mut edges, mut numbers) = (vec![0], vec![INVALID, UNKNOWN]);
    for (first, last, number) in ranges {
        edges.extend([first as i64, last as i64 + 1]);
        numbers.extend([number, UNKNOWN]);
    }
    edges.push(char::MAX as i64 + 1);
    numbers.push(INVALID);
    let edges = Expr::constant(edges, DType::Int64)?;
    let interval = search_sorted(&edges, &as_int64(x, "code points")?, Side::Right)?;
    gather(&Expr::constant(numbers, DType::Int32)?, &interval)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::Table;

    #[test]
    fn numbers_scripts_as_icu_does() {
        let mut table = Table::default();
        let x =
            table.column("int32[*]?", json!([[0, 97, 0x3B1, 0x6771], [0x378, -1, 0x110000, null]]));
        table.check(unicode_script(&x), json!([[0, 25, 14, 17], [103, -1, -1, null]]));
    }
}
