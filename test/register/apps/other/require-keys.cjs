// Some module hooks leave an imported CommonJS file with a lesser `require`.
module.exports = Object.keys(require);
