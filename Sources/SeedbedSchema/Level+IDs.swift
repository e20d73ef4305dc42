import SeedbedBase
import SeedbedJSON

// Where a record has its id. That is mostly one member, but it may be nested, or wrapped as MongoDB exports it.
extension Level {
    /// The path for the field that a manifest's "id" names.
    static func idPath(named name: JSON, in fields: Fields) -> [JSON] {
        name.utf8.contains(ascii: ".") && fields[name] == nil ? [.dottedStep(name.utf8)] : [name]
    }

    @inline(__always) package func id(in record: JSONView) -> JSONView? { record[path: idPath]?.unwrappedID }

    package func id(in record: JSON) -> JSON? { record.withView { id(in: $0).map(record.part) } }

    package func hasWrappedIDs(fields: KnownFields) -> Bool {
        fields[path: fields.keys(inName: idKey)]?.writableTypes.subtracting(.null) == .object
    }

    /// `record` with this id, in the place and the form that its siblings have theirs.
    package func settingID(_ id: JSON, in record: JSON, fields: KnownFields) -> JSON {
        let path: [JSON] = fields.keys(inName: idKey)
        let value: JSON = hasWrappedIDs(fields: fields) ? ["$oid": id] : id
        guard path.count > 1 || record[idKey] != nil else { return record.prepending(idKey, value) }
        return record.patched(with: JSON(value, at: path))
    }

    package func removingID(from record: JSON, fields: KnownFields) -> JSON {
        record.patched(with: JSON(.null, at: record[idKey] == nil ? fields.keys(inName: idKey) : [idKey]))
    }
}

extension JSONView {
    /// The string in `{"$oid":"..."}`. Any other value is itself.
    @inline(__always) package var unwrappedID: JSONView { kind == .object ? objectID ?? self : self }

    private var objectID: JSONView? {
        var members: Members = members
        guard let (key, value) = members.next(), key.bytes == ByteView(#""$oid""#), members.next() == nil else {
            return nil
        }
        return value.kind == .string ? value : nil
    }
}

extension JSON {
    /// Objects inside one another, which hold just this value at `path`.
    fileprivate init(_ value: JSON, at path: [JSON]) {
        self = path.reversed().reduce(value) { inner, key in JSON(members: [(key, inner)]) }
    }
}
