import SeedbedBase
import SeedbedJSON

/// The rough shape of a value in a file of any size: how many items of each kind it holds, and the outlines of an
/// object's first members.
struct Outline {
    /// How many of an object's members are outlined in full, and how many objects at the top are listed at all.
    static let sampleSize = 32
    private static let topObjectLimit = 2000
    private static let depthLimit = 6

    /// The keys that lead to it from the top of the file.
    let path: [String]
    let position: Position
    let kind: JSON.Kind
    /// Those in the sample, and any further ones that could be collections.
    private(set) var members: [Outline] = []
    private(set) var count = 0
    private var counts: [JSON.Kind: Int] = [:]

    var key: String { path.last ?? "" }
    var isContainer: Bool { kind == .array || kind == .object }

    func count(of kinds: JSON.Kind...) -> Int { kinds.reduce(0) { $0 + (counts[$1] ?? 0) } }

    subscript(key: String) -> Outline? { members.first { $0.key == key } }

    /// Outlines the coming value. If that is an array, only its first elements are read.
    init(from reader: inout JSONReader, path: [String]) throws {
        var budget = 50_000
        try self.init(from: &reader, path: path, depth: 0, budget: &budget)
    }

    private init(from reader: inout JSONReader, path: [String], depth: Int, budget: inout Int) throws {
        self.path = path
        kind = JSON.Kind(firstByte: try reader.peek() ?? 0)
        position = reader.position
        budget -= 1
        switch kind {
        case .array:
            reader.enter()
            while depth > 0 || count - count(of: .null) < Self.sampleSize, try reader.nextElement() {
                note(try reader.value().kind)
            }
        case .object: try readMembers(from: &reader, depth: depth, budget: &budget)
        default: _ = try reader.value()
        }
    }

    private mutating func readMembers(from reader: inout JSONReader, depth: Int, budget: inout Int) throws {
        var positions: [JSON: Position] = [:]
        let isDetailed: Bool = depth < Self.depthLimit && budget > 0
        reader.enter()
        while let key = try reader.nextKey() {
            let kind = JSON.Kind(firstByte: try reader.peek() ?? 0)
            let isSampled: Bool = isDetailed && count < Self.sampleSize
            let isTopObject: Bool = kind == .object && depth == 0 && count < Self.topObjectLimit
            note(kind)
            guard isSampled || isTopObject || kind == .array && isDetailed else {
                try reader.skip(depth: 2)
                continue
            }
            let member = try Outline(
                from: &reader, path: path + [key.utf8.text], depth: isSampled ? depth + 1 : Self.depthLimit,
                budget: &budget)
            guard isSampled || isTopObject || member.isArrayOfRecords else { continue }
            if let earlier = positions.updateValue(member.position, forKey: key) {
                throw JSONError(
                    member.position,
                    "the key \(key.brief) is also at line \(earlier.line), column \(earlier.column). Keep one of them.")
            }
            members.append(member)
        }
    }

    private mutating func note(_ kind: JSON.Kind) {
        count += 1
        counts[kind, default: 0] += 1
    }
}

// What a value looks like.
extension Outline {
    /// An empty array counts.
    var isArrayOfRecords: Bool { kind == .array && (count == 0 || count(of: .object) > 0) }
    var isArrayOfRows: Bool { kind == .array && count(of: .array) > 0 && count(of: .array, .null) == count }
    var holdsOnlyScalars: Bool { isContainer && count > 0 && count(of: .array, .object) == 0 }

    /// Its members, without those that say something about the file, such as "$schema".
    var dataMembers: [Outline] { members.filter { $0.isContainer || $0.kind != .null && !KeyName.isRemark($0.key) } }
    var objectMembers: [Outline] { members.filter { $0.kind == .object } }

    var holdsOnlyObjects: Bool {
        let remarkCount: Int = members.count { !$0.isContainer && $0.kind != .null && KeyName.isRemark($0.key) }
        return kind == .object && count(of: .object, .null) + remarkCount == count
    }

    var hasCodesAsKeys: Bool { !members.isEmpty && members.count { KeyName.isCode($0.key) } * 5 >= members.count * 4 }
    var hasUsualField: Bool { members.contains { !$0.isContainer && KeyName.isUsualField($0.key) } }

    /// Whether its objects mostly have the same keys, as the records of one collection do.
    var hasAlikeObjects: Bool {
        let objects: [Outline] = objectMembers.filter { !$0.members.isEmpty }
        return objects.count > 1 && zip(objects, objects.dropFirst()).count { $0.resembles($1) } * 2 >= objects.count
    }

    func resembles(_ other: Outline) -> Bool {
        let shared: Int = Set(members.map(\.key)).intersection(other.members.map(\.key)).count
        return shared > 0 && shared * 2 >= min(members.count, other.members.count)
    }

    var isMapOfRecords: Bool {
        holdsOnlyObjects && count(of: .object) > 0 && (hasCodesAsKeys || hasAlikeObjects || count > Self.sampleSize)
    }

    /// Like `{"kg": "kilogram", "m": "metre", ...}`, with too many entries, or too like codes, to be a record's fields.
    var isMapOfValues: Bool {
        guard kind == .object, count(of: .object) == 0 else { return false }
        let isOneKind: Bool = [.string, .number, .array].contains { count(of: $0, .null) == count }
        return isOneKind && (count > 40 || count >= 5 && hasCodesAsKeys)
    }

    /// The members of `{"columns": ["site", "depth"], "data": [["Weir", 2]]}`.
    var table: (headings: Outline, rows: Outline)? {
        let headings: Outline? = members.first { $0.kind == .array && $0.count > 0 && KeyName.isForHeadings($0.key) }
        let rows: Outline? = members.first {
            KeyName.isEnvelope($0.key) && ($0.isArrayOfRows || $0.kind == .array && $0.count == 0)
        }
        guard let headings, let rows, rows.count > 0 || headings.holdsOnlyScalars else { return nil }
        return (headings, rows)
    }

    /// Whether it is, or somewhere holds, many things of one kind.
    var leadsToList: Bool {
        if kind == .array { return isArrayOfRows || isArrayOfRecords && (count > 0 || KeyName.isEnvelope(key)) }
        return isMapOfRecords || members.contains(where: \.leadsToList)
    }
}
