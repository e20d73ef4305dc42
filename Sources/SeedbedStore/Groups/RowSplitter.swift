import SeedbedBase

/// A counting sort of rows by their codes, whose time does not depend on how many codes there are.
struct RowSplitter {
    typealias Run = (code: Int, start: Int, end: Int)

    /// By code: the place of its run, plus one. It is all zeros between splits.
    private var places: [Int32] = []

    /// The rows again, with those of each code in one run.
    mutating func split(
        _ rows: PackedIntegers<UInt16>, by codes: PackedIntegers<UInt16>
    ) -> (rows: [UInt16], runs: [Run]) {
        var runs: [Run] = []
        // Each code is read once, since the file may change underneath.
        let placeOfRow: [Int] = rows.map { row in
            let code: Int = codes[row]
            if code >= places.count { places += repeatElement(0, count: code + 1) }
            if places[code] == 0 {
                runs.append((code, 0, 0))
                places[code] = Int32(runs.count)
            }
            runs[Int(places[code]) - 1].end += 1
            return Int(places[code]) - 1
        }
        var start = 0
        for (place, run) in runs.enumerated() {
            places[run.code] = 0
            runs[place] = (run.code, start, start)
            start += run.end
        }
        var sorted = [UInt16](repeating: 0, count: rows.count)
        for (index, place) in placeOfRow.enumerated() {
            sorted[runs[place].end] = UInt16(truncatingIfNeeded: rows[index])
            runs[place].end += 1
        }
        return (sorted, runs)
    }
}
