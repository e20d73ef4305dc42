import SeedbedJSON

/// What is wrong with seeds, a line for each place.
package struct SeedProblems: Error, CustomStringConvertible {
    package let lines: [String]

    package init(_ lines: [String]) { self.lines = lines }

    package var description: String {
        let shown: [String] =
            lines.prefix(Violation.limit) + (lines.count >= Violation.limit ? ["(There may be more.)"] : [])
        return shown.joined(separator: "\n")
    }
}
