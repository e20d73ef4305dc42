import SeedbedJSON

/// Who may do what with a collection. Unlike its schema, this takes effect at once.
package struct Access: Sendable, Equatable {
    package var isReadOnly = false
    package var isPrivate = false
    /// Whether the manifest says `"private": false`. Nothing else opens a collection that has been private.
    package var isDeclaredPublic = false
    package var isPersonal = false
    /// Whether people's copies take later changes to the shared records.
    package var copiesFollow = false
    /// Seconds for which clients may reuse an answer.
    package var lifetime: Int?

    package init() {}

    /// From a collection's entry in a manifest.
    init(declared entry: JSON) {
        self.init(stored: entry)
        isDeclaredPublic = entry["private"]?.boolean == false
    }

    package init(stored entry: JSON) {
        isReadOnly = entry["readOnly"]?.boolean == true
        isPrivate = entry["private"]?.boolean == true
        isDeclaredPublic = entry["public"]?.boolean == true
        isPersonal = entry["personal"]?.boolean == true || entry["personal"]?.kind == .object
        copiesFollow = entry[path: ["personal", "follow"]]?.boolean == true
        lifetime = entry["cacheSeconds"]?.integer
    }

    private var personal: JSON { copiesFollow ? ["follow": JSON(true)] : JSON(isPersonal) }

    /// The settings as a manifest would give them.
    package var declared: JSON {
        [
            "readOnly": isReadOnly ? JSON(true) : nil, "private": isPrivate || isDeclaredPublic ? JSON(isPrivate) : nil,
            "personal": isPersonal ? personal : nil, "cacheSeconds": lifetime.map(JSON.init),
        ]
    }

    package var stored: JSON {
        [
            "readOnly": JSON(isReadOnly), "private": JSON(isPrivate), "personal": personal,
            "cacheSeconds": lifetime.map(JSON.init), "public": isDeclaredPublic ? JSON(true) : nil,
        ]
    }
}
