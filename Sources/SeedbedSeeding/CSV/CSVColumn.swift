import SeedbedBase
import SeedbedCSV
import SeedbedJSON
import SeedbedSchema

/// One column of a CSV file: which field it is, and how its cells are read.
struct CSVColumn {
    /// What gave it its type.
    enum TypeSource { case cells, manifest, store }

    /// What is enough to read most cells. It holds no references, so using it for every cell costs little.
    struct Shortcut {
        fileprivate enum Kind { case text, number, boolean, other }

        let index: Int
        let empty: CSVSettings.Empty
        fileprivate let kind: Kind

        /// Appends a cell's value as JSON, unless it takes `CSVColumn.value`.
        @inline(__always) func append(from row: CSVRow, to text: inout ByteBuffer) -> Bool {
            let cell: ByteView = row[index]
            if cell.isEmpty {
                text.append(literal: empty == .text ? #""""# : "null")
            } else if kind == .text, row.isPlain(index), cell.first != "'" {
                text.append(literal: "\"")
                text.append(cell)
                text.append(literal: "\"")
            } else if kind == .number, cell.isWholeNumber || cell.isNumber() {
                text.append(cell)
            } else if kind == .boolean, let value = cell.spelledBoolean {
                text.append(literal: value ? "true" : "false")
            } else {
                return false
            }
            return true
        }
    }

    let index: Int
    let heading: String
    let path: [JSON]
    let origin: TypeSource
    /// Whether any column of its file does.
    let hasDecimalComma: Bool
    let shortcut: Shortcut
    /// Whether 1.234 is refused.
    private let doubtsPoints: Bool
    private let reader: CellReader

    init(_ index: Int, path: [JSON], of source: CSVSource) {
        self.index = index
        heading = source.survey.headings[index]
        let settings: CSVSettings.Column? = source.settings.columns[JSON(heading)]
        let seen: CSVSurvey.Column = source.cellsByHeading[heading] ?? source.survey.columns[index]
        let level: Level = source.level
        self.path = path
        let isID: Bool = JSON(heading) == level.idKey
        let hasDefault: Bool = path.count == 1 && level.fields[path[0]]?.fill != nil
        let cannotBeNull: Bool = isID || heading == "$key" || (hasDefault && settings == nil)
        let empty: CSVSettings.Empty = settings?.empty ?? (cannotBeNull ? .absent : .null)
        hasDecimalComma = seen.hasDecimalComma || source.survey.hasDecimalComma

        let types: Types
        if let declared = settings?.types ?? level.declaredTypes(at: path) {
            (types, origin) = (declared, .manifest)
        } else if let stored = source.storedFields?[path: path]?.typesOfOneKind {
            (types, origin) = (stored, .store)
        } else {
            // An id that is not a whole number can only be text.
            let possible: [Types] = isID ? [.integer] : [.number, .boolean]
            (types, origin) = (possible.first { $0.contains(seen.seenTypes) } ?? .string, .cells)
        }
        reader = CellReader(
            types: types, allowsDecimalComma: source.survey.header.dialect.allowsDecimalComma,
            converts: origin == .manifest)
        let mayHaveThousands: Bool = reader.allowsDecimalComma && origin != .manifest && seen.mayHaveThousandsPoints
        doubtsPoints = hasDecimalComma || mayHaveThousands
        let kind: Shortcut.Kind =
            switch types.subtracting(.null) {
            case .string: .text
            case .number, .integer: doubtsPoints && seen.seenTypes != .integer ? .other : .number
            case .boolean: .boolean
            default: .other
            }
        shortcut = Shortcut(index: index, empty: empty, kind: kind)
    }

    var types: Types { reader.types }

    /// For a cell that is not empty. Throws a `CSVError` or a `ChangedType` if it does not fit.
    func value(in row: CSVRow) throws -> JSON {
        let cell: Bytes = row.content(index)
        var brief: String { JSON(utf8: cell[...]).brief }
        func error(_ reason: String) -> CSVError { CSVError(line: row.position.line, column: index, reason) }
        if let value = cell.withView(reader.value) {
            if value.kind == .number, doubtsPoints, cell.withView(\.mayHaveThousandsPoint) {
                let remedy: String = hasDecimalComma ? "make it a comma" : #"declare the field a "number""#
                throw error(
                    "\(brief) may have a mark for thousands. Remove the point, or if it is a decimal one, \(remedy).")
            }
            guard value.withView(\.extent.depth) + path.count <= JSONReader.depthLimit else {
                throw error("this is nested more than \(JSONReader.depthLimit) deep. Flatten it.")
            }
            return value
        }
        if types.isTimestamp, cell.withView(WrittenDate.init)?.isAmbiguous == true {
            throw error("the day and the month of \(brief) could be swapped. Write dates year first, as in 2027-01-02.")
        }
        guard origin == .store else {
            // The record's check names it, together with all the other faults.
            return JSON(utf8: cell[...])
        }
        throw ChangedType(
            error: error(
                "\(brief) is not \(types.phrase), as this column has been. "
                    + "Correct it, or declare the field's type in the manifest."
            ))
    }

    /// A cell that would give a seeded column another type.
    struct ChangedType: Error { let error: CSVError }
}

extension Level {
    fileprivate func declaredTypes(at path: [JSON]) -> Types? {
        if path.count == 1, children.contains(where: { $0.key == path[0] }) { return .array }
        let types: Types = fields.types(at: path[...])
        return types == .any ? nil : types
    }
}

extension KnownField {
    /// The JSON type that its seeds had, if it was inferred and they had only one.
    fileprivate var typesOfOneKind: Types? {
        declaration == nil && writableTypes != .any ? writableTypes.subtracting(.null) : nil
    }
}
